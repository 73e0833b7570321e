"""A name for each column of flattened histograms: its variant, scale, channel, cell and bin."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.variants import Variant, native_variant

_PLANES = {
    "lbp": [""],
    "ltp": ["upper", "lower"],
    "clbp": ["sign", "magnitude", "centre"],
    "var": ["", "variance"],
    "mrelbp": ["neighbours", "radial", "centre"],
}


def column_names(
    patterns: Sequence[Pattern], variant: Variant, variance_edges: ArrayLike | None, cells: Sequence[str]
) -> list[str]:
    """Such as "clbp_P8R1_cell3_sign-4ones_magnitude-nonuniform_centre-1". A cell's name may be empty."""
    scales = list(map(_scale, patterns))
    repeats = Counter(scales)
    scales = [f"{scale}.{place}" if repeats[scale] > 1 else scale for place, scale in enumerate(scales)]
    bins = [_bin_names(pattern, variant, variance_edges) for pattern in patterns]
    return [
        "_".join(filter(None, (variant, scale, cell, name)))
        for cell in cells
        for scale, names in zip(scales, bins, strict=True)
        for name in names
    ]


def _bin_names(pattern: Pattern, variant: Variant, variance_edges: ArrayLike | None) -> list[str]:
    planes, codes = iter(_PLANES[variant]), pattern.bin_names
    names: list[str] = []

    def values(plane: str, count: int) -> list[str]:
        own = map(str, range(count)) if plane in ("centre", "variance") else codes
        return [f"{plane}-{value}".lstrip("-") for value in own]

    for shape in native_variant(variant, None, variance_edges).histogram_parts(pattern._native):
        names += map("_".join, product(*(values(next(planes), count) for count in shape)))
    return names


def _scale(pattern: Pattern) -> str:
    """Its number of points and its radius, and for a volume the plane that it lies in."""
    lengths = np.abs(pattern.offsets)
    is_round = np.ptp(np.linalg.norm(lengths, axis=1)) < 1e-6
    scale = f"P{pattern.n_bits}R{lengths.max():.3g}"
    if pattern.ndim == 2:
        return scale + "square" * (not is_round)
    flat_axes = np.flatnonzero(lengths.max(axis=0) == 0)
    return scale + (("XY", "XT", "YT")[flat_axes[0]] if len(flat_axes) else "cube")
