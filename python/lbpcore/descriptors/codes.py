"""LBP codes of images."""

from functools import partial
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import Array, choice
from lbpcore._dask import is_dask, threads_for
from lbpcore._runtime import execution
from lbpcore.descriptors.chunked import chunked_codes
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.descriptors.pixels import image_array, pixel_batch

Border: TypeAlias = Literal["edge", "reflect", "zero", "valid"]


def lbp(
    images: ArrayLike,
    pattern: Pattern | None = None,
    border: Border = "edge",
    *,
    channel_axis: int | None = None,
    n_threads: int | None = None,
) -> NDArray[np.unsignedinteger[Any]]:
    """Code every pixel: a bit is 1 where its neighbour >= the centre.

    Parameters
    ----------
    images : array of shape (..., height, width)
        Pixels are compared at full precision. NaN is an error, and so is infinity under a pattern that interpolates.
        A Dask array, in any chunks, gives a Dask array.
    pattern : Pattern, optional
        The standard 3x3 square by default.
    border : {"edge", "reflect", "zero", "valid"}
        What lies outside the image, as in `numpy.pad`. "valid" codes only the pixels that need no border.
    channel_axis : int, optional
        The axis of colour channels. Each is coded alone, and the axis stays where it is.
    n_threads : int, optional
        All available cores by default.

    Returns
    -------
    array of the smallest unsigned type that holds a code

    Examples
    --------
    >>> lbp([[9, 0, 0], [0, 5, 0], [0, 0, 5]], border="valid")
    array([[136]], dtype=uint8)
    """
    pattern = pattern_or_standard(pattern)
    if is_dask(images):
        code = partial(_code, pattern=pattern, n_threads=threads_for(images, n_threads))
        return cast(Array, chunked_codes(code, images, pattern, border, channel_axis))
    codes = _code(image_array("images", images, channel_axis), pattern, border, n_threads)
    return codes if channel_axis is None else np.moveaxis(codes, 0, channel_axis)


def _code(array: Array, pattern: Pattern, border: Border, n_threads: int | None) -> Array:
    codes = _core.lbp(pixel_batch(array), pattern._native, choice("border", border, _core.Border), execution(n_threads))
    return codes.reshape(array.shape[:-2] + codes.shape[-2:])
