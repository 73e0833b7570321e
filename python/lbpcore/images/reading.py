"""Reading photos as grey arrays, and writing PNG files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from lbpcore._arguments import Array
from lbpcore.images.deep_colour import is_deep_colour, read_deep_colour
from lbpcore.storage.files import FilePath, atomic_write

IMAGE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".tif",
    ".tiff",
    ".webp",
    ".bmp",
    ".gif",
    ".pbm",
    ".pgm",
    ".ppm",
    ".pnm",
)

OTHER_PHOTO_SUFFIXES = (".avif", ".heic", ".heif", ".jxl", ".jp2", ".dng", ".cr2", ".cr3", ".nef", ".arw")
"""Pillow reads few of these. Hiding faces still tries them, so that no photo in a folder is passed over in silence."""

PNG_LEVEL = 1
"""Photos and glyphs hardly compress, so a higher level would mostly be slower."""

_Photo = TypeVar("_Photo")
_LUMA = (0.299, 0.587, 0.114)  # The weights of Pillow's "L".


def safest_form(photo: _Photo) -> _Photo | str:
    """A TIFF that Pillow has opened by name but not loaded becomes that name, as Pillow would scramble a turned one."""
    if not isinstance(photo, TiffImageFile) or photo.is_animated or not (photo.tile and photo.filename):
        return photo
    return os.fsdecode(photo.filename)


def check_single(image: Image.Image) -> None:
    # A camera's further pictures are previews and depth maps.
    if getattr(image, "is_animated", False) and image.format != "MPO":
        raise ValueError("the picture has several frames or pages")


@contextmanager
def open_image(path: FilePath, contents: bytes | None = None) -> Iterator[ImageFile]:
    """A file with one picture, or its `contents`. Whatever goes wrong in reading it is a ValueError that names it."""
    with Path(path).open("rb") if contents is None else BytesIO(contents) as file:
        try:
            with Image.open(file) as image:
                check_single(image)
                yield image
        except UnidentifiedImageError as error:
            raise ValueError(f"{path} is not an image") from error
        except (OSError, ValueError, SyntaxError, RuntimeError, IndexError, Image.DecompressionBombError) as error:
            raise ValueError(f"{path} cannot be read: {error}") from error


def read_grey(path: FilePath) -> Array:
    """The upright picture at its full depth: uint8, uint16, or the file's wider type. Alpha is ignored."""
    with open_image(path) as image:
        return luma(read_deep_colour(path, image)) if is_deep_colour(image) else grey_pixels(image)


def grey_pixels(image: Image.Image) -> Array:
    """The same for an open image that is not deep colour."""
    grey = ImageOps.exif_transpose(image)
    if grey.mode == "I" and image.format == "PPM":
        return np.asarray(grey).astype(np.uint16)
    if image.format == "TIFF" and (pixels := _unusual_tiff(grey, image.getexif())) is not None:
        return pixels
    if grey.mode.startswith(("I", "F")):
        pixels = np.asarray(grey)
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    grey.info.pop("transparency", None)
    return np.asarray(grey.convert("L"))


def _unusual_tiff(image: Image.Image, tags: Image.Exif) -> Array | None:
    """The pixels of those grey TIFFs whose sign or polarity Pillow ignores."""
    signed = np.max(tags.get(ExifTags.Base.SampleFormat, 1)) == 2
    if image.mode == "L" and signed:
        return np.asarray(image).view(np.int8)
    if image.mode == "I" and not signed:
        return np.asarray(image).view(np.uint32)
    if image.mode.startswith("I;16") and tags.get(ExifTags.Base.PhotometricInterpretation) == 0:
        return ~np.asarray(image).astype(np.uint16)
    return None


def luma(pixels: Array) -> Array:
    """The grey of (height, width, channels), in the same type."""
    return pixels[..., 0] if pixels.shape[-1] < 3 else np.rint(pixels[..., :3] @ _LUMA).astype(pixels.dtype)


def write_png(path: FilePath, image: Array | Image.Image) -> None:
    with atomic_write(path) as file:
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
            file, "PNG", compress_level=PNG_LEVEL
        )
