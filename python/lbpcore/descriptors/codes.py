"""LBP codes of images."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import choice
from lbpcore._runtime import execution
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
    array = image_array("images", images, channel_axis)
    native = pattern_or_standard(pattern)._native
    codes = _core.lbp(pixel_batch(array), native, choice("border", border, _core.Border), execution(n_threads))
    codes = codes.reshape(array.shape[:-2] + codes.shape[-2:])
    return codes if channel_axis is None else np.moveaxis(codes, 0, channel_axis)
