"""Arrays of images as the core takes them."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import Array, real_array, with_plain_rows

# The narrowest of the core's four types that holds each type exactly, by kind and size.
_PIXEL_TYPES = {"b1": "u1", "u1": "u1", "u2": "u2", "i1": "f4", "i2": "f4", "f2": "f4", "f4": "f4"}
_CORE_TYPES = frozenset(map(np.dtype, ("u1", "u2", "f4", "f8")))


def image_array(name: str, images: ArrayLike, channel_axis: int | None = None, ndim: int = 2) -> Array:
    """`images` with the image or volume in its last `ndim` axes, and any channels in its first."""
    array = real_array(name, images)
    if array.ndim < ndim + (channel_axis is not None):
        channels = "" if channel_axis is None else " and channels"
        raise ValueError(
            f"{name} (shape {array.shape}) needs axes for {'depth, ' * (ndim == 3)}height and width{channels}"
        )
    if channel_axis is not None:
        return np.moveaxis(array, channel_axis, 0)
    if ndim == 2 and array.ndim >= 3 and _looks_like_colour(*array.shape[-3:]):
        raise ValueError(
            f"{name} (shape {array.shape}) looks like colour, with {array.shape[-1]} channels last: convert it "
            "to grey, or in a call that has it, pass channel_axis=-1"
        )
    return array


def _looks_like_colour(height: int, width: int, channels: int) -> bool:
    return min(height, width) > (4 if channels >= 3 else 31) and 1 <= channels <= 4


def pixel_batch(images: Array) -> Array:
    """The images as (count, height, width), in a type of the core's that keeps every comparison."""
    if images.dtype in _CORE_TYPES and images.flags.carray and images.ndim <= 3:
        return images if images.ndim == 3 else images[None]
    kind = f"{images.dtype.kind}{images.dtype.itemsize}"
    if kind in ("i8", "u8") and images.size and max(int(images.max()), -int(images.min())) > 2**53:
        raise ValueError(f"{images.dtype} pixels beyond 2**53 cannot be compared exactly")
    if images.dtype.itemsize > 8:
        raise TypeError(f"{images.dtype} pixels cannot be compared exactly; convert them to float64")
    dtype = _PIXEL_TYPES.get(kind, "f8")
    # The core gathers interleaved channels faster than NumPy copies them.
    usable = images.dtype == dtype and images.flags.aligned and abs(images.strides[-1]) <= 4 * images.itemsize
    plain = images if usable else with_plain_rows(images, dtype)
    return plain.reshape(math.prod(images.shape[:-2]), *images.shape[-2:])


def equal_runs(name: str, images: Iterable[ArrayLike]) -> Iterator[Array]:
    """A list of images as batches, each of consecutive images with one shape and type."""
    arrays = (real_array(f"an image of {name}", image) for image in images)
    for _, run in itertools.groupby(arrays, lambda array: (array.shape, array.dtype)):
        yield np.array(list(run))


def white_level(name: str, images: Array) -> int:
    """That of the 8, 10, 12, 14 or 16 bits that uint16 uses; 1 for floats below 2; and otherwise 255."""
    if images.dtype == np.uint8:
        return 255
    low, high = np.asarray(images.min()), np.asarray(images.max())
    if images.dtype.kind == "u" and images.dtype.itemsize == 2:
        return next((1 << bits) - 1 for bits in range(8, 17, 2) if high < 2**bits)
    if not (low >= 0 and high <= 255):
        raise ValueError(f"{name} of type {images.dtype} must lie in 0 to 255, but the values span {low} to {high}")
    return 1 if images.dtype.kind in "bf" and high < 2 else 255


def eight_bits(name: str, images: Array, white: int | None = None) -> NDArray[np.uint8]:
    """`images` with `white`, or their own white level, at 255."""
    if images.dtype == np.uint8:
        return images
    levels = images * np.float32(255 / (white or white_level(name, images)))
    return np.asarray(np.rint(levels.clip(0, 255, out=levels), out=levels), np.uint8)
