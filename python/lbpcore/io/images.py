"""Reading photos as grey arrays, and writing PNG files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from lbpcore._arguments import Array
from lbpcore._runtime import import_extra
from lbpcore.io.files import FilePath, atomic_write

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

_LUMA = (0.299, 0.587, 0.114)  # The weights of Pillow's "L".


@contextmanager
def open_image(path: FilePath) -> Iterator[ImageFile]:
    """A file with one picture. Whatever goes wrong in reading it becomes a ValueError that names it."""
    with Path(path).open("rb") as file:
        try:
            with Image.open(file) as image:
                # A camera's further pictures are previews and depth maps.
                if getattr(image, "is_animated", False) and image.format != "MPO":
                    raise ValueError("it has several frames or pages")
                yield image
        except UnidentifiedImageError as error:
            raise ValueError(f"{path} is not an image") from error
        except (OSError, ValueError, SyntaxError, RuntimeError, IndexError, Image.DecompressionBombError) as error:
            raise ValueError(f"{path} cannot be read: {error}") from error


def read_grey(path: FilePath) -> Array:
    """The upright picture at its full depth: uint8, uint16, or the file's wider type. Alpha is ignored."""
    with open_image(path) as image:
        grey = _read_deep_colour(path, image) if _is_deep_colour(image) else image
        ImageOps.exif_transpose(grey, in_place=True)
        if grey.mode == "I" and image.format == "PPM":
            return np.asarray(grey).astype(np.uint16)
        if image.format == "TIFF" and grey is image and (pixels := _unusual_tiff(image)) is not None:
            return pixels
        if grey.mode.startswith(("I", "F")):
            pixels = np.asarray(grey)
            return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
        grey.info.pop("transparency", None)
        return np.asarray(grey.convert("L"))


def _unusual_tiff(image: ImageFile) -> Array | None:
    """The pixels of those grey TIFFs whose sign or polarity Pillow ignores."""
    tags = image.getexif()
    signed = np.max(tags.get(ExifTags.Base.SampleFormat, 1)) == 2
    if image.mode == "L" and signed:
        return np.asarray(image).view(np.int8)
    if image.mode == "I" and not signed:
        return np.asarray(image).view(np.uint32)
    if image.mode.startswith("I;16") and tags.get(ExifTags.Base.PhotometricInterpretation) == 0:
        return ~np.asarray(image).astype(np.uint16)
    return None


def _is_deep_colour(image: ImageFile) -> bool:
    """Whether Pillow would cut the picture's channels to 8 bits."""
    if len(image.getbands()) == 1 or not image.tile:
        return False
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) > 8)
    arguments = image.tile[0].args
    if image.format == "PPM":
        return isinstance(arguments, tuple) and arguments[-1] > 255
    return image.format == "PNG" and ";16" in str(arguments)


def _decode_deep_colour(path: FilePath, image: ImageFile) -> Array:
    """Shape (height, width, channels), with white at 65535."""
    data = Path(path).read_bytes()
    if image.format == "PPM":  # imagecodecs has no reader for it.
        codec, _, offset, arguments = image.tile[0]
        if codec != "ppm" or not isinstance(arguments, tuple):
            raise ValueError("16-bit colour in a plain-text PPM is not supported")
        samples = np.frombuffer(data, ">u2", 3 * image.width * image.height, offset)
        return np.asarray(samples.reshape(image.height, image.width, 3) * (65535 / float(arguments[-1])))
    codecs = import_extra("imagecodecs", "codecs", f"{path} has 16-bit colour, which")
    pixels: Array = codecs.png_decode(data) if image.format == "PNG" else codecs.tiff_decode(data)
    planar = image.format == "TIFF" and image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2
    return np.moveaxis(pixels, 0, -1) if planar else pixels


def _read_deep_colour(path: FilePath, image: ImageFile) -> Image.Image:
    pixels = _decode_deep_colour(path, image)
    if image.mode == "CMYK":
        pixels = (65535 - pixels[..., :3]) * (1 - pixels[..., 3:4] / 65535)
    luma = pixels[..., 0] if pixels.shape[-1] < 3 else np.rint(pixels[..., :3] @ _LUMA)
    grey = Image.fromarray(luma.astype(np.uint16))
    grey.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    return grey


def fit_square(pixels: Array, size: int) -> Array:
    """The central square, resized to `size` by Pillow's BOX filter, as in the inversion protocol."""
    exact = pixels.dtype == np.uint8
    image = Image.fromarray(pixels if exact else pixels.astype(np.float32))
    resized = np.asarray(ImageOps.fit(image, (size, size), Image.Resampling.BOX))
    return resized if exact or pixels.dtype.kind == "f" else np.rint(resized).astype(pixels.dtype)


def write_png(path: FilePath, image: Array | Image.Image) -> None:
    with atomic_write(path) as file:
        # Glyphs hardly compress, so a higher level would only be slower.
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, "PNG", compress_level=1)
