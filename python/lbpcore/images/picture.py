"""Photos in colour and at full depth, with nothing else of their files but the colour profile."""

import io
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from lbpcore._arguments import Array, real_array
from lbpcore._extras import import_extra
from lbpcore.images.deep_colour import is_deep_colour, read_deep_colour
from lbpcore.images.png_chunks import AFTER_HEADER, chunk
from lbpcore.images.reading import PNG_LEVEL, grey_pixels


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Array
    """uint8 or uint16 of shape (height, width, channels): grey or RGB, and then any alpha."""
    profile: bytes | None = None

    @classmethod
    def of_array(cls, name: object, values: ArrayLike, profile: bytes | None = None) -> "Picture":
        """A copy, in the machine's byte order."""
        pixels = real_array(str(name), values)
        if pixels.size == 0 or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)):
            raise ValueError(f"{name} (shape {pixels.shape}) must be one grey or RGB image, with or without alpha")
        if pixels.dtype.kind != "u" or pixels.itemsize > 2:
            raise ValueError(f"{name} has {pixels.dtype} pixels, and a PNG file holds only uint8 and uint16 exactly")
        return cls(np.array(np.atleast_3d(pixels), f"u{pixels.itemsize}", order="C"), profile)

    @classmethod
    def of_image(cls, name: object, image: Image.Image) -> "Picture":
        """Upright. Palettes and CMYK become RGB, and a transparent colour becomes alpha."""
        profile = image.info.get("icc_profile")
        if is_deep_colour(image):
            return cls.of_array(name, read_deep_colour(name, image), profile)
        if image.mode.startswith(("I", "F")):
            grey, clear = grey_pixels(image), image.info.get("transparency")
            return cls.of_array(
                name, grey if clear is None else np.dstack([grey, (grey != clear) * np.uint16(65535)]), profile
            )
        mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + "A" * image.has_transparency_data
        upright = ImageOps.exif_transpose(image)
        return cls.of_array(name, np.asarray(upright if upright.mode == mode else upright.convert(mode)), profile)

    @property
    def colours(self) -> int:
        return 1 if self.pixels.shape[2] < 3 else 3

    @property
    def white(self) -> int:
        return int(np.iinfo(self.pixels.dtype).max)

    @property
    def array(self) -> Array:
        """The pixels as users have them: grey has two axes."""
        return self.pixels[..., 0] if self.pixels.shape[2] == 1 else self.pixels

    def to_png(self) -> bytes:
        if self.pixels.itemsize == 2 and self.pixels.shape[2] > 1:
            codecs = import_extra("imagecodecs", "codecs", "16-bit colour")
            png = bytes(codecs.png_encode(np.ascontiguousarray(self.pixels), level=PNG_LEVEL))
        else:
            Image.fromarray(self.array).save(file := io.BytesIO(), "PNG", compress_level=PNG_LEVEL)
            png = file.getvalue()
        # A profile names the space that it is for, and one for CMYK no longer applies.
        if not self.profile or self.profile[16:20] != (b"GRAY" if self.colours == 1 else b"RGB "):
            return png
        profile = chunk(b"iCCP", b"ICC Profile\0\0" + zlib.compress(self.profile))
        return png[:AFTER_HEADER] + profile + png[AFTER_HEADER:]
