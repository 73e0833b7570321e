"""Histograms of LBP codes."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import Array, choice, real_array, whole_number, with_plain_rows
from lbpcore._dask import is_dask, threads_for
from lbpcore._runtime import Progress, execution
from lbpcore.descriptors.chunked import chunked_histograms
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.descriptors.pixels import image_array, pixel_batch

Normalize: TypeAlias = Literal["l1", "l2", "sqrt"] | None
Pair: TypeAlias = int | tuple[int, int]


def lbp_histograms(
    images: ArrayLike,
    pattern: Pattern | Sequence[Pattern] | None = None,
    grid: Pair | None = (8, 8),
    regions: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    normalize: Normalize = "l1",
    *,
    cell: Pair | None = None,
    step: Pair | None = None,
    border: Border = "edge",
    channel_axis: int | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> NDArray[np.float32]:
    """Count the codes in each cell of each image, without storing them.

    Parameters
    ----------
    images : array of shape (..., height, width)
        A Dask array gives a Dask array. Each image must fit one worker.
    pattern : Pattern or a sequence of them, optional
        The standard 3x3 square by default. The histograms of several lie side by side.
    grid : (rows, columns), or None for the whole image
        Cells that hold each pixel once, row by row. `regions` or `cell` takes its place.
    regions : array of shape (cells, 4), optional
        Any rectangles, as (x, y, width, height). One that crosses the image's edge is cut to it.
    mask : array that broadcasts to the images, optional
        Only pixels where it is not 0 are counted.
    normalize : {"l1", "l2", "sqrt", None}
        For each pattern in each cell. "sqrt" is the root of "l1", and None gives counts. An empty cell stays 0.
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
    >>> rings = [Pattern.circular(8, radius, mapping="uniform") for radius in (1, 2)]
    >>> lbp_histograms(np.zeros((5, 64, 64)), rings, cell=16, step=8).shape
    (5, 49, 118)
    """
    several = not isinstance(pattern, Pattern | None) and isinstance(pattern, Sequence)
    patterns = [pattern_or_standard(each) for each in cast(Any, pattern if several else [pattern])]
    spread = is_dask(images)
    threads, report = (threads_for(images, n_threads), None) if spread else (n_threads, progress)

    def count(array: Array, mask: ArrayLike | None = None, mask_channels: int | None = None) -> Array:
        cells = _cells(array.shape[-2:], grid, regions, cell, step)
        histograms = _core.lbp_histograms(
            pixel_batch(array),
            [each._native for each in patterns],
            cells,
            None if mask is None else _mask_batch(mask, array.shape, mask_channels),
            choice("normalize", "none" if normalize is None else normalize, _core.Normalization),
            choice("border", border, _core.Border),
            execution(threads, report, "Counting"),
        )
        return histograms.reshape(*array.shape[:-2], len(cells), histograms.shape[-1])

    if spread:
        return cast(Array, chunked_histograms(count, images, mask, channel_axis))
    histograms = count(image_array("images", images, channel_axis), mask, channel_axis)
    return histograms if channel_axis is None else np.moveaxis(histograms, 0, -3)


def _pair(name: str, value: Any) -> tuple[int, int]:
    pair = value if hasattr(value, "__len__") else (value, value)
    if len(pair) != 2:
        raise ValueError(f"{name}={value!r} must be one number, or two: down and across")
    return whole_number(name, pair[0]), whole_number(name, pair[1])


def _cells(
    shape: tuple[int, ...], grid: Pair | None, regions: ArrayLike | None, cell: Pair | None, step: Pair | None
) -> _core.Regions:
    height, width = shape
    if cell is not None and regions is not None:
        raise ValueError("give regions or cell, not both")
    if cell is not None:
        return _core.Regions.sliding(
            height, width, *_pair("cell", cell), *_pair("step", cell if step is None else step)
        )
    if step is not None:
        raise ValueError("step needs cell")
    if regions is None:
        return _core.Regions.grid(height, width, *_pair("grid", 1 if grid is None else grid))
    boxes = np.atleast_2d(real_array("regions", regions))
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise ValueError(f"regions (shape {boxes.shape}) must be rows of (x, y, width, height)")
    if not (np.array_equal(boxes, np.floor(boxes)) and np.all(np.abs(boxes) < 2**53)):
        raise ValueError("regions must be whole numbers of pixels")
    return _core.Regions(with_plain_rows(boxes, np.int64))


def _mask_batch(mask: ArrayLike, shape: tuple[int, ...], channel_axis: int | None) -> Array:
    """One mask of bytes for all the images, or one for each."""
    array = real_array("mask", mask)
    if channel_axis is not None and array.ndim == len(shape):
        array = np.moveaxis(array, channel_axis, 0)
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise ValueError("mask contains NaN")
    try:
        if array.shape[-2:] != shape[-2:]:
            raise ValueError
        flags = np.broadcast_to(array if array.itemsize == 1 else array != 0, shape[-2:] if array.ndim == 2 else shape)
    except ValueError:
        raise ValueError(f"mask (shape {array.shape}) does not match the images (shape {shape})") from None
    return pixel_batch(with_plain_rows(flags.view(np.uint8), np.uint8))
