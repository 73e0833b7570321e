"""Histograms of LBP codes."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import Array
from lbpcore._dask import is_dask, threads_for
from lbpcore._runtime import Progress
from lbpcore.descriptors.cells import Sides, label_array, label_batch, label_count, regions_of
from lbpcore.descriptors.chunked import by_whole_images
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.counter import Counter, Normalize, Patterns, pattern_list
from lbpcore.descriptors.variants import Variant


def lbp_histograms(
    images: ArrayLike,
    pattern: Patterns = None,
    grid: Sides | None = (8, 8),
    regions: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    normalize: Normalize = "l1",
    *,
    variant: Variant = "lbp",
    threshold: float | None = None,
    variance_edges: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    cell: Sides | None = None,
    step: Sides | None = None,
    border: Border = "edge",
    channel_axis: int | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> NDArray[np.float32]:
    """Count the codes in each cell of each image, without storing them.

    Parameters
    ----------
    images : array of shape (..., height, width)
        A Dask array gives a Dask array. Each image must fit one worker. A masked array's masked pixels are not counted.
    pattern : Pattern or a sequence of them, optional
        The standard 3x3 square by default. The histograms of several lie side by side. Those for volumes take
        (..., depth, height, width).
    grid : (rows, columns), or None for the whole image
        Cells that hold each pixel once, row by row. `regions`, `cell` or `labels` takes its place. For volumes it may
        be (layers, rows, columns).
    regions : array of shape (cells, 4), optional
        Any rectangles, as (x, y, width, height), or boxes, as (x, y, z, width, height, depth). One that crosses the
        image's edge is cut to it.
    mask : array that broadcasts to the images, optional
        Only pixels where it is not 0 are counted. The others are still read as neighbours, and may be NaN, which sets
        no bit.
    normalize : {"l1", "l2", "sqrt", None}
        For each pattern in each cell. "sqrt" is the root of "l1", and None gives counts. An empty cell stays 0.
    variant, threshold, variance_edges
        As in `lbp`. With several patterns, `variance_edges` may have a row for each.
    labels : array of whole numbers that broadcasts to the images, optional
        Each pixel's region. The cells are then the labels from 0 to the highest.
    cell, step : (height, width), optional
        Cells of this size, this far apart, as far as they fit whole. They overlap if `step` is smaller.
    border, n_threads
        As in `lbp`. Cells and masks are in the input's coordinates under every border.
    channel_axis : int, optional
        The axis of colour channels. In the result, they come just before the cells.
    progress : callable or True, optional
        Called with (done, total), in images times patterns. True shows a bar.

    Returns
    -------
    float32 array of shape (..., cells, bins)

    Examples
    --------
    >>> from lbpcore import Pattern
    >>> rings = [Pattern.circular(8, radius, mapping="uniform") for radius in (1, 2)]
    >>> lbp_histograms(np.zeros((5, 64, 64)), rings, cell=16, step=8).shape
    (5, 49, 118)
    """
    if labels is not None and not (regions is None and cell is None and step is None):
        raise ValueError("labels take the place of regions and cell; give only one of them")
    spread, threads = is_dask(images), threads_for(images, n_threads)
    counter = Counter(
        pattern_list(pattern),
        variant,
        threshold,
        variance_edges,
        normalize,
        border,
        threads,
        None if spread else progress,
    )
    n_labels, ndim = 0, counter.ndim
    if is_dask(labels) and spread:
        n_labels = label_count(label_array([cast(Any, labels).min().compute(), cast(Any, labels).max().compute()]))
    elif labels is not None:
        n_labels = label_count(labels := label_array(labels))

    def count(images: Any, mask: Any = None, labels: Any = None, axis: int | None = None) -> Array:
        array, flags = counter.prepare(images, mask, axis)
        if labels is None:
            rows = counter.count(array, flags, cells := regions_of(array.shape[-ndim:], grid, regions, cell, step))
            return rows.reshape(*array.shape[:-ndim], len(cells), rows.shape[1])
        rows = counter.count(array, flags, label_batch(label_array(labels), n_labels, array.shape, ndim, axis))
        return rows.reshape(*array.shape[:-ndim], n_labels, rows.shape[1])

    if spread:
        histograms = cast(Array, by_whole_images(count, images, ndim, channel_axis, mask=mask, labels=labels))
    else:
        histograms = count(images, mask, labels, channel_axis)
    return histograms if channel_axis is None else np.moveaxis(histograms, 0, -3)
