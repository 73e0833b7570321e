"""What each format's decoder gives, and the refusals that they share."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.images.colour import ColourSpace
from lbpcore.images.levels import luma

MAX_PIXELS = 400_000_000
RAW_FILE = "a camera's raw file; develop it to JPEG or TIFF first"
ALREADY_SEALED = "already has hidden faces, which a new file would lose; bring them back first"

# What makes a picture upright for each EXIF orientation: in Pillow, which is quicker, and in NumPy, for any depth.
_UPRIGHT: dict[object, tuple[Image.Transpose, Callable[[Array], Array]]] = {
    2: (Image.Transpose.FLIP_LEFT_RIGHT, np.fliplr),
    3: (Image.Transpose.ROTATE_180, lambda pixels: np.rot90(pixels, 2)),
    4: (Image.Transpose.FLIP_TOP_BOTTOM, np.flipud),
    5: (Image.Transpose.TRANSPOSE, lambda pixels: pixels.swapaxes(0, 1)),
    6: (Image.Transpose.ROTATE_270, lambda pixels: np.rot90(pixels, -1)),
    7: (Image.Transpose.TRANSVERSE, lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1)),
    8: (Image.Transpose.ROTATE_90, np.rot90),
}


class SeveralPicturesError(ValueError):
    def __init__(self, message: str = "the picture has several frames or pages") -> None:
        super().__init__(message)


@dataclass(frozen=True, eq=False)
class Stored:
    """A picture as its file stores it. `space` and `loss` are as in `Picture`."""

    pixels: Array | Image.Image
    """Grey or RGB, and then any straight alpha. A Pillow image is in mode L, LA, RGB or RGBA."""
    orientation: object = 1
    """EXIF's. Anything but 2 to 8 means upright."""
    space: ColourSpace = field(default_factory=ColourSpace)
    loss: str | None = None

    def upright(self, grey: bool = False) -> Array:
        """Of shape (height, width, channels), in the machine's byte order."""
        turn = _UPRIGHT.get(self.orientation)
        if isinstance(self.pixels, Image.Image):
            image = self.pixels.convert("L") if grey and self.pixels.mode != "L" else self.pixels
            return np.atleast_3d(np.asarray(image.transpose(turn[0]) if turn else image))
        pixels = np.atleast_3d(self.pixels.astype(self.pixels.dtype.newbyteorder("="), copy=False))
        pixels = luma(pixels)[..., None] if grey else pixels
        return np.ascontiguousarray(turn[1](pixels)) if turn else pixels


def check_size(width: int, height: int) -> None:
    """Each decoder calls it before it decodes any pixel."""
    if width * height > MAX_PIXELS:
        raise ValueError(f"a picture of {width:,} by {height:,} exceeds the limit of {MAX_PIXELS:,} pixels")
    if width <= 0 or height <= 0:
        raise ValueError("the picture has no pixels")
