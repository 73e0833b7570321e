"""How close one grey image is to another."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import uniform_filter

from lbpcore._arguments import Array, real_number
from lbpcore.descriptors.pixels import image_array

_WINDOW = 7
_BLOCK_PIXELS = 2**16  # The float copies of a block stay in cache.


def psnr(originals: ArrayLike, results: ArrayLike, peak: float | None = None) -> np.float64 | NDArray[np.float64]:
    """The peak signal-to-noise ratio in dB of each image of shape (..., height, width). Equal images give infinity.

    `peak` is the value of white: by default 65535 for uint16 and otherwise 255.

    Examples
    --------
    >>> float(psnr(np.zeros((8, 8), np.uint8), np.full((8, 8), 255, np.uint8)))
    0.0
    """
    return _compare(_psnr, originals, results, peak, least_side=1)


def ssim(originals: ArrayLike, results: ArrayLike, peak: float | None = None) -> np.float64 | NDArray[np.float64]:
    """The mean structural similarity of each image, over uniform 7x7 windows, as scikit-image computes it.

    The arguments are those of `psnr`.
    """
    return _compare(_ssim, originals, results, peak, least_side=_WINDOW)


def _psnr(x: Array, y: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(10 * np.log10(1 / np.square(x - y).mean(axis=(1, 2))))


def _ssim(x: Array, y: Array) -> Array:
    def local_mean(values: Array) -> Any:
        edge = _WINDOW // 2
        return uniform_filter(values, _WINDOW, axes=(1, 2))[:, edge:-edge, edge:-edge]

    c1, c2 = 0.01**2, 0.03**2
    unbiased = _WINDOW**2 / (_WINDOW**2 - 1)
    mean_x, mean_y = local_mean(x), local_mean(y)
    product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    covariance = unbiased * (local_mean(x * y) - product)
    variances = unbiased * (local_mean(x * x + y * y) - squares)
    return np.asarray(((2 * product + c1) * (2 * covariance + c2) / ((squares + c1) * (variances + c2))).mean((1, 2)))


def _compare(
    measure: Callable[[Array, Array], Array],
    originals: ArrayLike,
    results: ArrayLike,
    peak: float | None,
    least_side: int,
) -> np.float64 | NDArray[np.float64]:
    """Applies `measure` to blocks of images, scaled so that white is 1."""
    first, second = image_array("originals", originals), image_array("results", results)
    if first.shape != second.shape:
        raise ValueError(f"originals (shape {first.shape}) and results (shape {second.shape}) differ in shape")
    height, width = first.shape[-2:]
    if min(height, width) < least_side:
        raise ValueError(f"images must be at least {least_side}x{least_side}, not {height}x{width}")
    white = _default_peak(first, second) if peak is None else real_number("peak", peak)
    if not 0 < white < np.inf:
        raise ValueError(f"peak={peak} must be above 0")
    x, y = first.reshape(-1, height, width), second.reshape(-1, height, width)
    scores = np.empty(len(x))
    step = max(1, _BLOCK_PIXELS // (height * width))
    for start in range(0, len(x), step):
        pair = [np.divide(images[start : start + step], white, dtype=np.float64) for images in (x, y)]
        if not all(np.isfinite(images).all() for images in pair):
            raise ValueError("an image contains NaN or infinity")
        scores[start : start + step] = measure(*pair)
    return scores.reshape(first.shape[:-2])[()]


def _default_peak(first: Array, second: Array) -> float:
    kinds = {f"{array.dtype.kind}{array.dtype.itemsize}" for array in (first, second)}
    if kinds == {"u1", "u2"}:
        raise ValueError("one image is uint8 and the other uint16: bring them to one scale")
    if any(array.dtype.kind == "f" and 0 < array.max(initial=0) < 2 for array in (first, second)):
        raise ValueError("float images seem to span 0 to 1: bring both to one scale and pass it, as in peak=1")
    return 65535 if "u2" in kinds else 255
