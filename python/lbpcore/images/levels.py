"""A photo's pixels as grey, and as the 8 bits that detectors and screens take."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.descriptors.pixels import eight_bits, white_level

_LUMA = (0.299, 0.587, 0.114)  # The weights of Pillow's "L".
_HIGHLIGHT_SHARE = 0.05


def luma(pixels: Array) -> Array:
    """The grey of (height, width, channels), in the same type. Alpha is ignored."""
    if pixels.shape[2] < 3:
        return pixels[..., 0]
    if pixels.dtype == np.uint8:
        return np.asarray(Image.fromarray(pixels).convert("L"))
    grey = np.einsum("ijk,k->ij", pixels[..., :3], _LUMA)
    return np.asarray(grey if pixels.dtype.kind == "f" else np.rint(grey, out=grey), pixels.dtype)


def display_levels(name: str, pixels: Array) -> NDArray[np.uint8]:
    """One grey or RGB photo with its white at 255. Hot pixels and small highlights are clipped, and do not set it."""
    if pixels.dtype == np.uint8:
        return pixels
    span = np.array([_over_blocks(np.maximum, pixels).min(), _over_blocks(np.minimum, pixels).max()])
    if pixels.dtype.kind == "f" and np.count_nonzero(pixels > 1) < _HIGHLIGHT_SHARE * np.count_nonzero(pixels):
        span[1] = 1
    if pixels.dtype.kind in "iu" and span.min() >= 0 and span.max() <= 65535:
        span = span.astype(np.uint16)
    return eight_bits(name, pixels, white_level(name, span))


def _over_blocks(extreme: np.ufunc, pixels: Array) -> Array:
    """The least or the greatest value in each block of 3x3. No lone pixel, row or column can set both."""
    for _ in range(2):
        if end := len(pixels) // 3 * 3:
            pixels = extreme(extreme(pixels[0:end:3], pixels[1:end:3]), pixels[2:end:3])
        pixels = pixels.swapaxes(0, 1)
    return pixels
