"""Circular LBP, and its bit-for-bit drop-in, against scikit-image."""

import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, duration, isolated, measure, require
from lbpcore.descriptors.pattern import Mapping

_SIDE = 2048
_METHODS: dict[Mapping, str] = {
    "raw": "default",
    "uniform": "nri_uniform",
    "rotation": "ror",
    "rotation_uniform": "uniform",
}


def by_skimage(faces: Path, points: int, radius: int, method: str) -> Timing:
    from skimage.feature import local_binary_pattern

    image = data.mosaic(faces, _SIDE)
    return measure(lambda: local_binary_pattern(image, points, radius, method), zlib.crc32, budget=0)


def drop_in(faces: Path, points: int, radius: int, method: str) -> Timing:
    image = data.mosaic(faces, _SIDE)
    return measure(lambda: lbpcore.compat.skimage.local_binary_pattern(image, points, radius, method), zlib.crc32, 0.5)


def native(faces: Path, pattern: lbpcore.Pattern) -> Timing:
    """Times uint8. Its outcome is the times of the other pixel types, of 32x32 tiles, and of one such tile."""
    image = data.mosaic(faces, _SIDE)

    def time(pixels: data.Array, budget: float = 0.2) -> Timing:
        return measure(lambda: lbpcore.lbp(pixels, pattern), len, budget)

    others = [*(image.astype(dtype) for dtype in ("u2", "f4", "f8")), image.reshape(-1, 32, 32), image[:32, :32]]
    return Timing(time(image, 1).seconds, [time(pixels).seconds for pixels in others])


def rows(faces: Path) -> Iterator[Row]:
    drop_ins = []
    for points, radius in ((8, 1), (16, 2), (24, 3)):
        for mapping, method in (*_METHODS.items(), (None, "var")):
            theirs, mine = (isolated(partial(each, faces, points, radius, method)) for each in (by_skimage, drop_in))
            require(mine.outcome == theirs.outcome, f"the drop-in's {method} codes differ")
            drop_ins.append(Row(f"Drop-in ({points}, {radius}), {method}", "scikit-image", mine, theirs, 20))
            if mapping:
                mine = isolated(partial(native, faces, lbpcore.Pattern.circular(points, radius, mapping=mapping)))
                ratios = ", ".join(f"{ratio:.0f}x" for ratio in theirs.seconds / np.array(mine.outcome[:-1]))
                note = f"{ratios}; {duration(mine.outcome[-1])}"
                yield Row(f"Circular ({points}, {radius}), {mapping}", "scikit-image", mine, theirs, 100, note)
    yield from drop_ins
