"""The photos that users give for hiding faces in."""

import os
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore.descriptors.pixels import eight_bits
from lbpcore.faces.photos import Photo
from lbpcore.images.picture import Picture
from lbpcore.images.reading import check_single, open_image, safest_form
from lbpcore.privacy.envelope import CHUNK, has_envelope
from lbpcore.storage.files import read_limited

Source: TypeAlias = Photo | bytes | Picture
"""A file, its contents, a Pillow image, or an array of uint8 or uint16 that is grey or RGB, with or without alpha."""

_MAX_FILE_BYTES = 2**32


def name_of(photo: object) -> str:
    return str(photo) if isinstance(photo, str | os.PathLike) else "the photo"


def file_contents(photo: bytes | bytearray | str | os.PathLike[str]) -> bytes:
    return read_limited(photo, _MAX_FILE_BYTES) if isinstance(photo, str | os.PathLike) else bytes(photo)


def decode(name: str, data: bytes) -> Picture:
    with open_image(name, data) as image:
        return Picture.of_image(name, image)


def read_source(photo: Source) -> Picture:
    if isinstance(photo, Picture):
        return photo
    photo = safest_form(photo)
    if isinstance(photo, Image.Image):
        check_single(photo)
        picture = Picture.of_image("the photo", photo)
        sealed = any(chunk[0] == CHUNK for chunk in getattr(photo, "private_chunks", ()))
    elif isinstance(photo, bytes | bytearray | str | os.PathLike):
        data = file_contents(photo)
        picture, sealed = decode(name_of(photo), data), has_envelope(data)
    else:
        return Picture.of_array("photo", photo)
    if sealed:
        raise ValueError(
            f"{name_of(photo)} already has hidden faces, which a new file would lose; bring them back first"
        )
    return picture


def shown_pixels(picture: Picture) -> NDArray[np.uint8]:
    """Grey or RGB of 8 bits. Alpha is ignored, as a transparent face is still in the file."""
    return eight_bits("photo", picture.pixels[..., 0] if picture.colours == 1 else picture.pixels[..., :3])
