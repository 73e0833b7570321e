"""Grey pictures at another size."""

import numpy as np
from PIL import Image, ImageOps

from lbpcore._arguments import Array


def resized(pixels: Array, size: tuple[int, int], fit: bool = False) -> Array:
    """Grey pixels at (width, height), by Pillow's BOX filter. With `fit` they are cropped to that shape first."""
    exact = pixels.dtype == np.uint8
    image = Image.fromarray(pixels if exact else pixels.astype(np.float32))
    result = np.asarray((ImageOps.fit if fit else Image.Image.resize)(image, size, Image.Resampling.BOX))
    return result if exact or pixels.dtype.kind == "f" else np.rint(result).astype(pixels.dtype)


def fit_square(pixels: Array, size: int) -> Array:
    """The central square, resized as in the inversion protocol."""
    return resized(pixels, (size, size), fit=True)
