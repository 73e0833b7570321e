"""LBP codes of images."""

from functools import partial
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import Array, choice
from lbpcore._dask import is_dask, threads_for
from lbpcore._runtime import execution
from lbpcore.descriptors.chunked import by_whole_images, chunked_codes
from lbpcore.descriptors.pattern import Pattern, any_pattern
from lbpcore.descriptors.pixels import image_array, pixel_batch
from lbpcore.descriptors.variants import Variant, native_variant

Border: TypeAlias = Literal["edge", "reflect", "zero", "valid"]


def lbp(
    images: ArrayLike,
    pattern: Pattern | None = None,
    border: Border = "edge",
    *,
    variant: Variant = "lbp",
    threshold: float | None = None,
    variance_edges: ArrayLike | None = None,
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
        The standard 3x3 square by default. One for volumes takes (..., depth, height, width).
    border : {"edge", "reflect", "zero", "valid"}
        What lies outside the image, as in `numpy.pad`. "valid" codes only the pixels that need no border.
    variant : {"lbp", "ltp", "clbp", "var", "mrelbp"}
        All but the first give several planes of codes, along a new first axis. docs/textures.md defines them.
    threshold : float, optional
        For "ltp". By default it is 5 for uint8, and otherwise 5/255 of each image's range.
    variance_edges : array, optional
        For "var": where each bin of `local_variance` after the first begins. By default they are 15 powers of two.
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
    pattern, threads = any_pattern(pattern), threads_for(images, n_threads)
    settings = variant, threshold, variance_edges
    code = partial(_code, pattern=pattern, settings=settings, n_threads=threads)
    if not is_dask(images):
        codes = code(image_array("images", images, channel_axis, pattern.ndim), border=border)
    elif variant == "lbp":
        codes = chunked_codes(code, images, pattern, border, channel_axis)
    else:  # It measures each whole image first.
        planes_last = by_whole_images(
            lambda array: np.moveaxis(code(array, border=border), 0, -1), images, pattern.ndim, channel_axis
        )
        codes = np.moveaxis(planes_last, -1, 0)
    if channel_axis is None:
        return codes
    return (
        np.moveaxis(codes, 0, channel_axis)
        if variant == "lbp"
        else np.moveaxis(codes, 1, channel_axis + (channel_axis >= 0))
    )


def local_variance(
    images: ArrayLike,
    pattern: Pattern | None = None,
    border: Border = "edge",
    *,
    channel_axis: int | None = None,
    n_threads: int | None = None,
) -> NDArray[np.float64]:
    """The variance of each pixel's neighbours, which measures contrast. The arguments are those of `lbp`.

    It is computed in float32 for pixels of up to 16 bits and for float32, and otherwise in float64.

    Examples
    --------
    >>> local_variance([[0, 4, 0], [4, 9, 4], [0, 4, 0]], border="valid")
    array([[4.]])
    """
    pattern = any_pattern(pattern)
    measure = partial(_variances, pattern=pattern, n_threads=threads_for(images, n_threads))
    if is_dask(images):
        variances = cast(Array, chunked_codes(measure, images, pattern, border, channel_axis))
    else:
        variances = measure(image_array("images", images, channel_axis, pattern.ndim), border=border)
    return variances if channel_axis is None else np.moveaxis(variances, 0, channel_axis)


def coded_shape(shape: tuple[int, ...], reach: tuple[int, ...], border: Border) -> tuple[int, ...]:
    if border != "valid":
        return shape
    return shape[: -len(reach)] + tuple(
        side - 2 * margin for side, margin in zip(shape[-len(reach) :], reach, strict=True)
    )


def _code(array: Array, pattern: Pattern, settings: tuple[Any, ...], border: Border, n_threads: int | None) -> Array:
    variant, depth = native_variant(*settings), array.shape[-3] if pattern.ndim == 3 else 0
    codes = _core.lbp(
        pixel_batch(array),
        depth,
        pattern._native,
        variant,
        choice("border", border, _core.Border),
        execution(n_threads),
    )
    shape = coded_shape(array.shape, variant.reach(pattern._native), border) if border == "valid" else array.shape
    return codes.reshape(shape if settings[0] == "lbp" else (variant.planes, *shape))


def _variances(array: Array, pattern: Pattern, border: Border, n_threads: int | None) -> Array:
    depth, outside = array.shape[-3] if pattern.ndim == 3 else 0, choice("border", border, _core.Border)
    variances = _core.local_variance(pixel_batch(array), depth, pattern._native, outside, execution(n_threads))
    return variances.reshape(coded_shape(array.shape, pattern.reach, border))
