"""Pillow's images, and the formats that it reads whole: WebP, GIF, BMP and some rarer ones."""

import struct
import threading
from dataclasses import replace
from importlib import import_module
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image

from lbpcore._arguments import Array
from lbpcore.images.colour import ColourSpace, fixed_point, rgb_from_cmyk
from lbpcore.images.formats.stored import ALREADY_SEALED, SeveralPicturesError, Stored, check_size
from lbpcore.images.png_chunks import PAYLOAD

_PLUGINS = {b"BM": "Bmp", b"GI": "Gif", b"RI": "WebP"}
_limit_lock = threading.Lock()


def open_with(plugin: str | None, data: bytes) -> Image.Image:
    """Reads the header by this plugin, or by any. The caller checks the size, so Pillow's own limit is lifted.

    That limit is global, so it is lifted only for as long as this takes.
    """
    opener = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile") if plugin else Image.open
    with _limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            image: Image.Image = opener(BytesIO(data))
        finally:
            Image.MAX_IMAGE_PIXELS = limit
    return image


def decode(data: bytes) -> Stored:
    image = open_with(_PLUGINS.get(data[:2]), data)
    check_size(*image.size)
    if getattr(image, "is_animated", False):
        raise SeveralPicturesError
    if image.format == "SGI" and data[3] > 1:
        raise ValueError("it is an SGI file of 16 bits; convert it to PNG or TIFF first")
    stored = from_image(image)
    if image.format == "BMP" and data[14] == 124 and data[70:74] == b"DEBM":  # A version 5 header, with a profile.
        offset, size = struct.unpack_from("<II", data, 126)
        return replace(stored, space=ColourSpace(data[14 + offset :][:size]))
    return stored


def from_image(image: Image.Image) -> Stored:
    check_size(*image.size)
    image.load()  # This rotates a TIFF, and drops its orientation.
    return replace(pixels_of(image), orientation=orientation_of(image))


def pixels_of(image: Image.Image) -> Stored:
    """Palettes, CMYK and Lab become RGB, and a transparent colour becomes alpha."""
    space = _colour_space(image)
    sealed = any(chunk[0] == PAYLOAD for chunk in getattr(image, "private_chunks", ()))
    pixels: Array | Image.Image
    if image.mode == "CMYK":
        pixels, space = rgb_from_cmyk(np.asarray(image), space.profile), ColourSpace()
    elif image.mode.startswith(("I", "F")):
        pixels = np.asarray(image, np.uint16 if image.format == "PPM" and image.mode == "I" else None)
        if (clear := image.info.get("transparency")) is not None:
            pixels = np.dstack([pixels, (pixels != clear) * np.uint16(65535)])
    else:
        mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + "A" * image.has_transparency_data
        pixels = image if image.mode == mode else image.convert(mode)
        pixels.load()
    return Stored(pixels, 1, space, ALREADY_SEALED if sealed else None)


def orientation_of(image: Image.Image) -> object:
    """From its EXIF or XMP. Viewers show a photo as it is stored if those are damaged, and so does this."""
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):
        return 1


def _colour_space(image: Image.Image) -> ColourSpace:
    info, chunks = image.info, {}
    if "srgb" in info:
        chunks[b"sRGB"] = bytes([info["srgb"]])
    if "gamma" in info:
        chunks[b"gAMA"] = fixed_point([info["gamma"]])
    if "chromaticity" in info:
        chunks[b"cHRM"] = fixed_point(info["chromaticity"])
    return ColourSpace(info.get("icc_profile"), chunks)
