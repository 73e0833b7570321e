"""Photos as the face pipeline takes them: grey bytes."""

import os
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from lbpcore._arguments import real_array, with_plain_rows
from lbpcore.descriptors.pixels import eight_bits
from lbpcore.images.reading import read_grey, safest_form
from lbpcore.storage.files import FilePath

Photo: TypeAlias = FilePath | ArrayLike
"""A file, or an array that is grey, RGB or RGBA."""


def grey_photo(photo: Photo) -> NDArray[np.uint8]:
    photo = safest_form(photo)
    if isinstance(photo, str | os.PathLike):
        pixels = read_grey(photo)
    elif isinstance(photo, Image.Image) and not photo.mode.startswith(("I", "F")):
        pixels = np.asarray(photo.convert("L"))
    else:
        pixels = real_array("photo", photo)
    if pixels.size == 0 or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4))):
        raise ValueError(f"photo (shape {pixels.shape}) must be one grey, RGB or RGBA image")
    pixels = eight_bits("photo", pixels)
    if pixels.ndim == 3:
        pixels = pixels[..., 0] if pixels.shape[2] == 1 else np.asarray(Image.fromarray(pixels).convert("L"))
    return with_plain_rows(pixels, np.uint8)
