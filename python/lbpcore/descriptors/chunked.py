"""Codes and histograms of Dask arrays, which are Dask arrays in turn. Any channels come first in each result."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lbpcore._arguments import Array
from lbpcore._dask import stand_in
from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.pixels import image_array


def _channels_first(images: Any, channel_axis: int | None, ndim: int) -> Any:
    image_array("images", stand_in(images), channel_axis, ndim)
    return images if channel_axis is None else np.moveaxis(images, channel_axis, 0)


def chunked_codes(
    code: Callable[..., Array], images: Any, pattern: Pattern, border: str, channel_axis: int | None
) -> Any:
    """Each chunk is coded with as much of its neighbours as the pattern reads, and that margin is then cut off."""
    array = _channels_first(images, channel_axis, pattern.ndim)
    # A picture that is too small fails here as it would at once.
    dtype = code(np.zeros((0, *array.shape[-pattern.ndim :]), array.dtype), border=border).dtype
    reaches = dict(zip(range(array.ndim - pattern.ndim, array.ndim), pattern.reach, strict=True))
    array = array.rechunk({axis: -1 for axis, reach in reaches.items() if array.shape[axis] <= 2 * reach})
    depth = {axis: reach for axis, reach in reaches.items() if array.numblocks[axis] > 1}
    each = partial(code, border="edge" if border == "valid" else border)
    codes = array.map_overlap(each, depth, "none", dtype=dtype, meta=np.empty((0,) * array.ndim, dtype))
    if border == "valid":
        codes = codes[..., *(slice(reach, array.shape[axis] - reach) for axis, reach in reaches.items())]
    return codes


def by_whole_images(work: Callable[..., Array], images: Any, ndim: int, channel_axis: int | None, **others: Any) -> Any:
    """A task calls `work` on some whole images or volumes, and on the same part of each of `others` that is given."""
    import dask.array

    array = _channels_first(images, channel_axis, ndim)
    leading = array.ndim - ndim
    array = array.rechunk(dict.fromkeys(range(leading, array.ndim), -1))
    given = {}
    for name, other in others.items():
        if other is not None:
            each = dask.array.asarray(other)
            each = _channels_first(each, channel_axis, ndim) if each.ndim == array.ndim else each
            if each.shape[-2:] != array.shape[-2:]:
                raise ValueError(f"{name} (shape {each.shape}) does not match the images (shape {array.shape})")
            given[name] = dask.array.broadcast_to(each, array.shape).rechunk(array.chunks)
    call = partial(_call, work, list(given))
    empty = call(*(np.zeros((0, *array.shape[leading:]), each.dtype) for each in (array, *given.values())))
    # The axes of an image give way to those of its result.
    inner, outer = range(array.ndim), [*range(leading), *range(array.ndim, array.ndim + empty.ndim - 1)]
    return dask.array.blockwise(
        call,
        outer,
        *(part for each in (array, *given.values()) for part in (each, tuple(inner))),
        new_axes=dict(zip(outer[leading:], empty.shape[1:], strict=True)),
        concatenate=True,
        meta=np.empty((0,) * len(outer), empty.dtype),
    )


def _call(work: Callable[..., Array], names: list[str], images: Array, *others: Array) -> Array:
    return work(images, **dict(zip(names, others, strict=True)))
