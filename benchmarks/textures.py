"""Windows and labelled regions against `lbp` with scikit-image or NumPy, and the variants against plain LBP."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, isolated, measure, require, wanted
from lbpcore.descriptors.variants import Variant

_TYPES = ("uint8", "uint16", "float32", "float64")
_PATTERNS = {"3x3": lbpcore.Pattern.square(), "(16, 2)": lbpcore.Pattern.circular(16, 2, mapping="rotation_uniform")}
_PLANES: dict[Variant, int] = {"ltp": 2, "var": 2, "clbp": 3}
_MOST_FOR_A_PLANE = 2.5


def windows(faces: Path, pattern: lbpcore.Pattern, dtype: str, side: int) -> list[Timing]:
    from skimage.filters.rank import windowed_histogram

    image, square = data.tiled(faces, (512, 512), dtype), np.ones((side, side), bool)
    calls = (
        lambda: lbpcore.lbp_windows(image, pattern, side),
        lambda: windowed_histogram(lbpcore.lbp(image, pattern), square, n_bins=pattern.n_bins),
    )
    return [measure(call, lambda result: result[::50, ::50].copy(), 0.3) for call in calls]


def regions(faces: Path, pattern: lbpcore.Pattern, dtype: str) -> list[Timing]:
    image, (rows, columns) = data.tiled(faces, (2048, 2048), dtype), np.indices((2048, 2048))
    labels, bins = (rows * 25 // 2048 * 40 + (columns + rows // 3) * 40 // 2048 % 40), pattern.n_bins
    calls = (
        lambda: lbpcore.lbp_histograms(image, pattern, labels=labels, normalize=None),
        lambda: np.bincount((labels * bins + lbpcore.lbp(image, pattern)).ravel(), minlength=1000 * bins),
    )
    return [measure(call, np.ravel, 0.3) for call in calls]


def variants(faces: Path, pattern: lbpcore.Pattern, dtype: str) -> dict[str, Timing]:
    images = data.tiled(faces, (64, 256, 256), dtype)
    calls = {name: partial(lbpcore.lbp_histograms, images, pattern, None, variant=name) for name in ("lbp", *_PLANES)}
    return {
        name: measure(call, len, 0.3)
        for name, call in (calls | {"top": partial(lbpcore.lbp_top, images, pattern)}).items()
    }


def medians(faces: Path, dtype: str) -> list[Timing]:
    """The peer does only the paper's four filters."""
    from scipy.ndimage import median_filter

    image = data.tiled(faces, (512, 512), dtype)
    rings = [lbpcore.Pattern.circular(8, radius, mapping="rotation_uniform") for radius in (2, 4, 6, 8)]
    calls = (
        lambda: lbpcore.lbp_histograms(image, rings, None, variant="mrelbp"),
        lambda: [median_filter(image, side) for side in (3, 5, 7, 9)],
    )
    return [measure(call, len, 0.3, long=0.3) for call in calls]


def rows(faces: Path) -> Iterator[Row]:
    for name, pattern in _PATTERNS.items():
        for dtype, side in [*((dtype, 15) for dtype in _TYPES), ("uint8", 63)]:
            if wanted(work := f"`lbp_windows` of {side}, {name}, {dtype}"):
                mine, theirs = isolated(partial(windows, faces, pattern, dtype, side))
                require(np.allclose(mine.outcome, theirs.outcome, atol=1e-6), "the windows differ")
                yield Row(work, "`lbp`, `windowed_histogram`", mine, theirs, 4)
        for dtype in _TYPES:
            if wanted(work := f"1,000 labels, {name}, {dtype}"):
                mine, theirs = isolated(partial(regions, faces, pattern, dtype))
                require(np.array_equal(mine.outcome, theirs.outcome), "the counts differ")
                yield Row(work, "`lbp`, `np.bincount`", mine, theirs, 2)
            if wanted(f"variants, {name}, {dtype}"):
                timings = isolated(partial(variants, faces, pattern, dtype))
                for variant, planes in (*_PLANES.items(), ("top", 3)):
                    plain = Timing(planes * timings["lbp"].seconds, None)
                    yield Row(
                        f"{variant}, {name}, {dtype}",
                        f"Plain LBP, {planes} times",
                        timings[variant],
                        plain,
                        1 / _MOST_FOR_A_PLANE,
                    )
    for dtype in _TYPES:
        if wanted(work := f"mrelbp, four scales, {dtype}"):
            mine, theirs = isolated(partial(medians, faces, dtype))
            yield Row(work, "SciPy's medians alone", mine, theirs, 2)
