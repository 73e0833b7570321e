"""Which pixels are counted, and which are counted together, as the core takes that."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lbpcore import _core
from lbpcore._arguments import Array, has_mask, real_array, whole_number, with_plain_rows

Sides: TypeAlias = int | tuple[int, int] | tuple[int, int, int]

_MOST_LABELS = 2**24
_LABEL_TYPES = frozenset(map(np.dtype, ("u1", "u2", "i4", "i8")))


def sides(name: str, value: Any, count: int = 2) -> tuple[int, ...]:
    """For a volume, two numbers are for each slice."""
    given = value if hasattr(value, "__len__") else (value,) * count
    if not 2 <= len(given) <= count:
        or_three = "; or three, with the slices first" * (count == 3)
        raise ValueError(f"{name}={value!r} must be one number, or two: down and across{or_three}")
    return (1,) * (count - len(given)) + tuple(whole_number(name, side) for side in given)


def regions_of(
    shape: tuple[int, ...], grid: Sides | None, regions: ArrayLike | None, cell: Sides | None, step: Sides | None
) -> _core.Regions:
    """`shape` is that of one image or volume."""
    if cell is not None and regions is not None:
        raise ValueError("give regions or cell, not both")
    if cell is not None:
        if len(shape) == 3:
            raise ValueError("cell is for images; for volumes, give grid, regions or labels")
        return _core.Regions.sliding(*shape, *sides("cell", cell), *sides("step", cell if step is None else step))
    if step is not None:
        raise ValueError("step needs cell")
    if regions is None:
        counts = sides("grid", 1 if grid is None else grid, len(shape))
        return _core.Regions.grid(*(1, *shape)[-3:], *(1, *counts)[-3:])
    boxes = np.atleast_2d(real_array("regions", regions))
    if boxes.ndim != 2 or boxes.shape[1] != 2 * len(shape):
        columns = "x, y, width, height" if len(shape) == 2 else "x, y, z, width, height, depth"
        raise ValueError(f"regions (shape {boxes.shape}) must be rows of ({columns})")
    if not (np.array_equal(boxes, np.floor(boxes)) and np.all(np.abs(boxes) < 2**53)):
        raise ValueError("regions must be whole numbers of pixels")
    return _core.Regions(with_plain_rows(boxes, np.int64))


def without_mask(images: Any) -> tuple[Any, Array | None]:
    """The data of a masked array, or of a list of them, and where it is not masked."""
    if not has_mask(images):
        return images, None
    if isinstance(images, list | tuple):
        data = real_array("images", list(map(np.ma.getdata, images)))
        return data, ~np.array(list(map(np.ma.getmaskarray, images)))
    return images.data, ~images.mask


def mask_batch(mask: ArrayLike, shape: tuple[int, ...], ndim: int, channel_axis: int | None) -> Array:
    array = real_array("mask", mask)
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise ValueError("mask contains NaN")
    return _batch("mask", (array if array.itemsize == 1 else array != 0).view(np.uint8), shape, ndim, channel_axis)


def label_array(labels: ArrayLike) -> Array:
    """In one of the core's types."""
    array = real_array("labels", labels)
    if array.dtype in _LABEL_TYPES:
        return array
    if array.dtype.kind == "f" and not np.array_equal(array, np.floor(array)):
        raise ValueError("labels must be whole numbers")
    # A number that is out of range stays so.
    return array.view(np.uint8) if array.dtype == bool else array.astype(float).clip(-1, _MOST_LABELS).astype(np.int32)


def label_count(labels: Array) -> int:
    """Of those from 0 to the highest."""
    highest = int(labels.view(f"u{labels.itemsize}").max(initial=0))  # This finds a negative one in the same pass.
    if highest >= _MOST_LABELS:
        raise ValueError(
            f"labels must be from 0 to {_MOST_LABELS - 1:,}; renumber them, as numpy.unique does with return_inverse"
        )
    return highest + 1


def label_batch(labels: Array, count: int, shape: tuple[int, ...], ndim: int, channel_axis: int | None) -> _core.Labels:
    return _core.Labels(_batch("labels", labels, shape, ndim, channel_axis), count)


def _batch(name: str, array: Array, shape: tuple[int, ...], ndim: int, channel_axis: int | None) -> Array:
    """Slices that repeat through images or volumes of `ndim` axes, whose channels have been moved to the front."""
    given = array.shape
    if channel_axis is not None and array.ndim == len(shape):
        array = np.moveaxis(array, channel_axis, 0)
    try:
        if array.shape[-2:] != shape[-2:]:
            raise ValueError
        array = np.broadcast_to(array, shape[-array.ndim :] if array.ndim <= ndim else shape)
    except ValueError:
        raise ValueError(f"{name} (shape {given}) does not match the images (shape {shape})") from None
    return with_plain_rows(array, array.dtype).reshape(int(np.prod(array.shape[:-2])), *shape[-2:])
