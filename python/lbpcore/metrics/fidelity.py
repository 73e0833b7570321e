"""How close one grey image is to another."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import Array, real_number, with_plain_rows
from lbpcore._runtime import execution
from lbpcore.descriptors.pixels import image_array, pixel_batch

Scores: TypeAlias = np.float64 | NDArray[np.float64]


def psnr(
    originals: ArrayLike, results: ArrayLike, peak: float | None = None, *, n_threads: int | None = None
) -> Scores:
    """The peak signal-to-noise ratio in dB of each image of shape (..., height, width). Equal images give infinity.

    `peak` is the value of white: by default 65535 for uint16 and otherwise 255.

    Examples
    --------
    >>> float(psnr(np.zeros((8, 8), np.uint8), np.full((8, 8), 255, np.uint8)))
    0.0
    """
    return _compare(originals, results, peak, False, n_threads)


def ssim(
    originals: ArrayLike, results: ArrayLike, peak: float | None = None, *, n_threads: int | None = None
) -> Scores:
    """The mean structural similarity of each image, over uniform 7x7 windows, as scikit-image computes it.

    The arguments are those of `psnr`.
    """
    return _compare(originals, results, peak, True, n_threads)


def _compare(
    originals: ArrayLike, results: ArrayLike, peak: float | None, structural: bool, n_threads: int | None
) -> Scores:
    first, second = image_array("originals", originals), image_array("results", results)
    if first.shape != second.shape:
        raise ValueError(f"originals (shape {first.shape}) and results (shape {second.shape}) differ in shape")
    white = _default_peak(first, second) if peak is None else real_number("peak", peak)
    if not (first.dtype == second.dtype and first.flags.carray and second.flags.carray and first.itemsize <= 4):
        dtype = np.float64 if max(first.itemsize, second.itemsize) > 4 else np.result_type(first, second)
        first, second = with_plain_rows(first, dtype), with_plain_rows(second, dtype)
    scores = _core.fidelity(pixel_batch(first), pixel_batch(second), white, structural, execution(n_threads))
    return scores[0] if first.ndim == 2 else scores.reshape(first.shape[:-2])


def _default_peak(first: Array, second: Array) -> float:
    if first.dtype.char == second.dtype.char == "B":
        return 255
    whites = {256**array.itemsize - 1 for array in (first, second) if array.dtype.kind == "u"}
    if whites == {255, 65535}:
        raise ValueError("one image is uint8 and the other uint16: bring them to one scale")
    for array in (first, second):
        # One row usually shows that an image is not that dark.
        if array.dtype.kind == "f" and array[..., :1, :].max(initial=0) < 2 and 0 < array.max(initial=0) < 2:
            raise ValueError("float images seem to span 0 to 1: bring both to one scale and pass it, as in peak=1")
    return 65535 if 65535 in whites else 255
