"""scikit-image's `local_binary_pattern`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import choice, real_array, real_number, whole_number
from lbpcore._runtime import execution
from lbpcore.descriptors.pixels import pixel_batch


def local_binary_pattern(
    image: ArrayLike, P: Any, R: float, method: str = "default", *, n_threads: int | None = None
) -> NDArray[np.float64]:
    """What `skimage.feature.local_binary_pattern` returns, bit for bit (version 0.26, on x86-64).

    Parameters
    ----------
    image : array of shape (height, width)
    P : int
        The number of points, up to 64.
    R : float
        The radius.
    method : {"default", "ror", "uniform", "nri_uniform", "var"}
    n_threads : int, optional
        All available cores by default.

    Examples
    --------
    >>> float(local_binary_pattern(np.eye(3, dtype=int), 4, 1, "uniform")[0, 1])
    4.0
    """
    array = real_array("image", image)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"image (shape {array.shape}) must be a 2-dimensional array that is not empty")
    if array.itemsize >= 8:  # scikit-image rounds these, where `lbp` would refuse.
        array = array.astype(np.float64, copy=False)
    points = whole_number("P", int(P) if isinstance(P, float) and P.is_integer() else P)  # As in P = 8 * R.
    kind = choice("method", str(method).lower(), _core.SkimageMethod)
    codes = _core.skimage_lbp(pixel_batch(array), points, real_number("R", R), kind, execution(n_threads))
    return codes.reshape(array.shape)
