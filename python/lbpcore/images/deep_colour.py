"""Colour of 16 bits, which Pillow would cut to 8."""

import numpy as np
from PIL import ExifTags, Image, ImageOps
from PIL.ImageFile import ImageFile

from lbpcore._arguments import Array
from lbpcore._extras import import_extra


def is_deep_colour(image: Image.Image) -> bool:
    """It can tell only until the picture is loaded."""
    if len(image.getbands()) == 1 or not isinstance(image, ImageFile) or not image.tile:
        return False
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) > 8)
    arguments = image.tile[0].args
    if image.format == "PPM":
        return isinstance(arguments, tuple) and arguments[-1] > 255
    return image.format == "PNG" and ";16" in str(arguments)


def read_deep_colour(name: object, image: Image.Image) -> Array:
    """Upright uint16 of shape (height, width, channels), with white at 65535. CMYK becomes RGB."""
    assert isinstance(image, ImageFile)
    pixels = _decode(name, image)
    if image.mode == "CMYK":
        pixels = (65535 - pixels[..., :3]) * (1 - pixels[..., 3:4] / 65535)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)

    def upright(channel: Array) -> Array:
        plane = Image.fromarray((np.rint(channel) if channel.dtype.kind == "f" else channel).astype(np.uint16))
        plane.getexif()[ExifTags.Base.Orientation] = orientation
        return np.asarray(ImageOps.exif_transpose(plane))

    return np.dstack([upright(channel) for channel in np.moveaxis(pixels, -1, 0)])


def _decode(name: object, image: ImageFile) -> Array:
    assert image.fp is not None
    image.fp.seek(0)
    data = image.fp.read()
    if image.format == "PPM":  # imagecodecs has no reader for it.
        codec, _, offset, arguments = image.tile[0]
        if codec != "ppm" or not isinstance(arguments, tuple):
            raise ValueError("16-bit colour in a plain-text PPM is not supported")
        samples = np.frombuffer(data, ">u2", 3 * image.width * image.height, offset)
        return np.asarray(samples.reshape(image.height, image.width, 3) * (65535 / float(arguments[-1])))
    codecs = import_extra("imagecodecs", "codecs", f"{name} has 16-bit colour, which")
    pixels: Array = codecs.png_decode(data) if image.format == "PNG" else codecs.tiff_decode(data)
    planar = image.format == "TIFF" and image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2
    return np.moveaxis(pixels, 0, -1) if planar else pixels
