"""Codes and histograms of Dask arrays, which are Dask arrays in turn."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lbpcore._arguments import Array
from lbpcore._dask import stand_in
from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.pixels import image_array


def _channels_first(images: Any, channel_axis: int | None) -> Any:
    image_array("images", stand_in(images), channel_axis)
    return images if channel_axis is None else np.moveaxis(images, channel_axis, 0)


def chunked_codes(
    code: Callable[..., Array], images: Any, pattern: Pattern, border: str, channel_axis: int | None
) -> Any:
    """Each chunk is coded with as much of its neighbours as the pattern reads, and that margin is then cut off."""
    array = _channels_first(images, channel_axis)
    # A picture that is too small fails here as it would at once.
    dtype = code(np.zeros((0, *array.shape[-2:]), array.dtype), border=border).dtype
    reaches = dict(zip((array.ndim - 2, array.ndim - 1), pattern.reach, strict=True))
    array = array.rechunk({axis: -1 for axis, reach in reaches.items() if array.shape[axis] <= 2 * reach})
    depth = {axis: reach for axis, reach in reaches.items() if array.numblocks[axis] > 1}
    each = partial(code, border="edge" if border == "valid" else border)
    codes = array.map_overlap(each, depth, "none", dtype=dtype, meta=np.empty((0,) * array.ndim, dtype))
    if border == "valid":
        codes = codes[..., *(slice(reach, array.shape[axis] - reach) for axis, reach in reaches.items())]
    return codes if channel_axis is None else np.moveaxis(codes, 0, channel_axis)


def chunked_histograms(count: Callable[..., Array], images: Any, mask: Any, channel_axis: int | None) -> Any:
    """A task takes whole images."""
    import dask.array

    array = _channels_first(images, channel_axis).rechunk({-2: -1, -1: -1})
    masks = []
    if mask is not None:
        mask = dask.array.asarray(mask)
        mask = _channels_first(mask, channel_axis) if mask.ndim == array.ndim else mask
        if mask.shape[-2:] != array.shape[-2:]:
            raise ValueError(f"mask (shape {mask.shape}) does not match the images (shape {array.shape})")
        masks.append(dask.array.broadcast_to(mask, array.shape).rechunk(array.chunks))
    cells, bins = count(np.zeros((0, *array.shape[-2:]), array.dtype)).shape[1:]
    meta = np.empty((0,) * array.ndim, np.float32)
    result = dask.array.map_blocks(count, array, *masks, chunks=(*array.chunks[:-2], (cells,), (bins,)), meta=meta)
    return result if channel_axis is None else np.moveaxis(result, 0, -3)
