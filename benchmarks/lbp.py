"""Square LBP, against a copy of the image and against NumPy."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, measure, race, require

Shape = tuple[int, ...]


def ours(faces: Path, shape: Shape, dtype: str, radius: int) -> Timing:
    images, pattern = data.tiled(faces, shape, dtype), lbpcore.Pattern.square(radius)
    return measure(lambda: lbpcore.lbp(images, pattern), zlib.crc32)


def copy(faces: Path, shape: Shape, dtype: str, _radius: int) -> Timing:
    return measure(data.tiled(faces, shape, dtype).copy, len)


def numpy_codes(images: data.Array, pattern: lbpcore.Pattern) -> data.Array:
    (height, width), (radius, _) = images.shape[-2:], pattern.reach
    padded = np.pad(images, [(0, 0)] * (images.ndim - 2) + [(radius, radius)] * 2, "edge")
    codes = np.zeros_like(images, np.min_scalar_type(pattern.n_bins - 1))
    for dy, dx in pattern.offsets:
        codes += codes
        codes |= padded[..., radius + dy : radius + dy + height, radius + dx : radius + dx + width] >= images
    return codes


def slices(faces: Path, shape: Shape, dtype: str, radius: int) -> Timing:
    images, pattern = data.tiled(faces, shape, dtype), lbpcore.Pattern.square(radius)
    return measure(lambda: numpy_codes(images, pattern), zlib.crc32)


def _name(shape: Shape, dtype: str, radius: int) -> str:
    return f"{2 * radius + 1}x{2 * radius + 1} LBP, {dtype}, {' x '.join(f'{side:,}' for side in shape)}"


def rows(faces: Path) -> Iterator[Row]:
    for large in ((4096, 4096), (13233, 250, 250)):
        mine, theirs = race(ours, copy, faces, large, "uint8", 1)
        yield Row(_name(large, "uint8", 1), "`image.copy()`", mine, theirs, required=1 / 1.5)
    cases: list[tuple[Shape, str, int]] = [
        *(((1081, 1923), dtype, 1) for dtype in ("uint8", "uint16", "float32", "float64")),
        *(((1081, 1923), "uint8", radius) for radius in (2, 3)),
        ((16028, 32, 32), "uint8", 1),
        ((32, 32), "uint8", 1),
    ]
    for case in cases:
        mine, theirs = race(ours, slices, faces, *case, rounds=1)
        require(mine.outcome == theirs.outcome, f"the codes differ for {case}")
        yield Row(_name(*case), "NumPy slices", mine, theirs, required=2)
