"""The sealed scheme: a fill that depends on nothing inside the boxes, with the pixels that it replaces encrypted."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore.images.picture import Picture
from lbpcore.privacy.boxes import Rectangle
from lbpcore.privacy.covers import Plan
from lbpcore.privacy.envelope import big_endian
from lbpcore.privacy.soft import soften

Style: TypeAlias = Literal["solid", "soft"]


def _covered(shape: tuple[int, ...], boxes: list[Rectangle]) -> NDArray[np.bool_]:
    """A mask of the pixels' own shape, which NumPy applies without listing its places."""
    mask = np.zeros(shape, bool)
    for box in boxes:
        mask[box.slices] = True
    return mask


def paint(pixels: Array, plan: Plan, style: Style) -> None:
    """Fills the plan's boxes in place, and makes them opaque. `pixels` are as a `Picture` has them."""
    colours, white = Picture(pixels).colours, Picture(pixels).white
    for box in plan.boxes:
        pixels[*box.slices, :colours] = white // 255 * 128
        pixels[*box.slices, colours:] = white
    if style == "soft":
        soften(pixels[..., :colours], _covered(pixels.shape[:2], plan.boxes), plan.boxes, plan.covers, white)


def painted(picture: Picture, plan: Plan, style: Style) -> Picture:
    paint(pixels := picture.pixels.copy(), plan, style)
    return Picture(pixels, picture.space)


def hidden_pixels(picture: Picture, boxes: list[Rectangle]) -> bytes:
    """Those in the boxes: each once, row by row."""
    return big_endian(picture.pixels[_covered(picture.pixels.shape, boxes)]).tobytes()


def uncover(picture: Picture, boxes: list[Rectangle], contents: bytes) -> Picture:
    covered = _covered(picture.pixels.shape, boxes)
    if len(contents) != np.count_nonzero(covered) * picture.pixels.itemsize:
        raise ValueError("its hidden pixels do not fill its boxes")
    picture.pixels[covered] = np.frombuffer(contents, picture.pixels.dtype.newbyteorder(">"))
    return picture
