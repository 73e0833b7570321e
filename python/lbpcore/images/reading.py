"""The one photo reader. A path, a file's contents, a Pillow image and an array all give the same upright picture."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from lbpcore._arguments import Array, real_array, with_plain_rows
from lbpcore.images.formats import SIGNATURE_BYTES, decode, refusal
from lbpcore.images.formats.pillow import from_image
from lbpcore.images.formats.stored import SeveralPicturesError, Stored, check_size
from lbpcore.images.levels import display_levels
from lbpcore.images.picture import Picture
from lbpcore.storage.files import FilePath, check_regular, read_limited

Contents: TypeAlias = bytes | bytearray | memoryview
Photo: TypeAlias = FilePath | Contents | Image.Image | ArrayLike | Picture
"""A file, its contents, a Pillow image, or an array that is grey or RGB, with or without alpha."""

MAX_FILE_BYTES = 2**32

_READ_FROM_FILE = ("AVIF", "BMP", "JPEG2000", "PNG", "PPM", "SGI", "TIFF")
"""Pillow can lose depth or colour in these formats. So while it has not loaded a picture, its file is read instead."""


def read_picture(photo: Photo, name: str | None = None) -> Picture:
    """In colour and at full depth. A failure is a ValueError that gives the photo's path, or else `name`."""
    if isinstance(photo, Picture):
        return photo
    stored = _stored(photo, name or name_of(photo))
    return Picture(stored.upright(), stored.space, stored.loss)


def read_grey(photo: Photo) -> Array:
    """In grey and at full depth: uint8, uint16, or the source's own wider type. Alpha is ignored."""
    return _stored(photo, name_of(photo)).upright(grey=True)[..., 0]


def read_grey_bytes(photo: Photo) -> NDArray[np.uint8]:
    """In grey of 8 bits, as the face pipeline takes it."""
    return with_plain_rows(display_levels(name_of(photo), read_grey(photo)), np.uint8)


def read_shown(photo: Photo) -> NDArray[np.uint8]:
    """In grey or RGB of 8 bits. Alpha is ignored, as a transparent face is still in the file."""
    picture = read_picture(photo)
    return display_levels(name_of(photo), picture.pixels[..., 0] if picture.colours == 1 else picture.pixels[..., :3])


def name_of(photo: object) -> str:
    """How a message refers to it."""
    if isinstance(photo, str | os.PathLike):
        return os.fsdecode(photo)
    return os.fsdecode(getattr(photo, "filename", None) or "the photo") if isinstance(photo, ImageFile) else "the photo"


def file_contents(photo: FilePath | Contents) -> bytes:
    """A pipe, a video and a file past the limit are refused unread."""
    if isinstance(photo, Contents):
        return bytes(photo)
    check_regular(photo)
    with Path(photo).open("rb") as file:
        if reason := refusal(Path(photo).suffix, file.read(SIGNATURE_BYTES)):
            raise ValueError(f"{name_of(photo)} {reason}")
    return read_limited(photo, MAX_FILE_BYTES)


@contextmanager
def failure_named(name: str) -> Iterator[None]:
    """Decoders raise errors of every type for a damaged file."""
    try:
        yield
    except UnidentifiedImageError as error:
        raise ValueError(f"{name} is not an image") from error
    except ImportError as error:
        raise ImportError(f"{name} cannot be read: {error}") from error
    except MemoryError as error:
        raise MemoryError(f"{name} cannot be read: it does not fit in memory") from error
    except Exception as error:
        cause = " ".join(str(error).split())[:300] or "it is damaged"
        raise ValueError(f"{name} cannot be read: {cause}") from error


def _stored(photo: Photo, name: str) -> Stored:
    if isinstance(photo, Picture):
        return Stored(photo.pixels, space=photo.space, loss=photo.loss)
    if isinstance(photo, str | os.PathLike | Contents):
        data = file_contents(photo)
        with failure_named(name):
            return decode(data)
    if isinstance(photo, Image.Image):
        with failure_named(name):
            return _of_pillow(photo)
    pixels = real_array("photo", photo)
    if pixels.size == 0 or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)):
        raise ValueError(f"photo (shape {pixels.shape}) must be one grey or RGB image, with or without alpha")
    check_size(pixels.shape[1], pixels.shape[0])
    return Stored(pixels)


def _of_pillow(image: Image.Image) -> Stored:
    """An image of several frames stands for the one that its owner has moved to."""
    # An image has tiles until it is loaded, but Pillow's AVIF plugin may have none even then.
    unloaded = isinstance(image, ImageFile) and (image.tile or image.format == "AVIF") and image.tell() == 0
    if unloaded and image.format in _READ_FROM_FILE and (file := getattr(image, "fp", None)):
        file.seek(0)
        with suppress(SeveralPicturesError):
            return decode(file.read())
    stored = from_image(image)
    # A camera's further pictures are previews and depth maps.
    if getattr(image, "is_animated", False) and image.format != "MPO":
        return replace(stored, loss="has several frames or pages")
    return stored
