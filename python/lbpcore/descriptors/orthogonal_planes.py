"""LBP-TOP: histograms in the three orthogonal planes of a volume or a clip."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore.descriptors.cells import Sides
from lbpcore.descriptors.counter import Patterns, pattern_list
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.pattern import Pattern


def lbp_top(
    volumes: ArrayLike,
    pattern: Patterns = None,
    grid: Sides | None = None,
    *,
    spacing: Sequence[float] | None = None,
    **options: Any,
) -> NDArray[np.float32]:
    """LBP-TOP (Zhao and Pietikäinen, 2007): a histogram for each of the planes XY, XT and YT, in each cell.

    Parameters
    ----------
    volumes : array of shape (..., depth, height, width)
        The depth is the slices of a scan, or the frames of a clip.
    pattern : Pattern for images or a sequence of them, optional
        In XT and YT its rows lie along the depth. The histograms of several lie side by side.
    grid : (layers, rows, columns), or None for the whole volume
    spacing : (dz, dy, dx), optional
        A voxel's size, as in `Pattern.with_spacing`.
    **options
        Those of `lbp_histograms`, such as `mask`, `labels` and `variant`.

    Returns
    -------
    float32 array of shape (..., cells, 3, bins)

    Examples
    --------
    >>> lbp_top(np.zeros((20, 32, 32)), Pattern.circular(mapping="uniform"), grid=(1, 2, 2)).shape
    (4, 3, 59)
    """
    planes = in_three_planes(pattern)
    planes = planes if spacing is None else [each.with_spacing(spacing) for each in planes]
    if np.ndim(edges := options.get("variance_edges", 0)) == 2 and 3 * len(edges) == len(planes):
        options["variance_edges"] = np.tile(edges, (3, 1))
    histograms = lbp_histograms(volumes, planes, grid, **options)
    return histograms.reshape(*histograms.shape[:-1], 3, histograms.shape[-1] // 3)


def in_three_planes(pattern: Patterns) -> list[Pattern]:
    """All in XY, then all in XT, then all in YT."""
    laid = [each.in_orthogonal_planes() for each in pattern_list(pattern)]
    return [each for plane in zip(*laid, strict=True) for each in plane]
