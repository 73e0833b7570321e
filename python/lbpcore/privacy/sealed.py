"""The sealed scheme: a fill that depends on nothing inside the boxes, with the pixels that it replaces encrypted."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lbpcore.images.picture import Picture
from lbpcore.privacy.boxes import Rectangle
from lbpcore.privacy.envelope import big_endian
from lbpcore.privacy.soft import soften

Style: TypeAlias = Literal["solid", "soft"]


def _covered(picture: Picture, boxes: list[Rectangle]) -> NDArray[np.bool_]:
    """A mask of the pixels' own shape, which NumPy applies without listing its places."""
    mask = np.zeros(picture.pixels.shape, bool)
    for box in boxes:
        mask[box.slices] = True
    return mask


def cover(picture: Picture, boxes: list[Rectangle], ovals: list[Rectangle] | None) -> tuple[Picture, bytes]:
    """The picture with its boxes filled and opaque, and the pixels that were there: each once, row by row.

    The fill is plain grey, or with `ovals` soft.
    """
    visible, covered, colours = picture.pixels.copy(), _covered(picture, boxes), picture.colours
    for box in boxes:
        visible[*box.slices, :colours] = picture.white // 255 * 128
        visible[*box.slices, colours:] = picture.white
    if ovals is not None:
        soften(visible[..., :colours], covered[..., 0], boxes, ovals, picture.white)
    return Picture(visible, picture.space), big_endian(picture.pixels[covered]).tobytes()


def uncover(picture: Picture, boxes: list[Rectangle], contents: bytes) -> Picture:
    covered = _covered(picture, boxes)
    if len(contents) != np.count_nonzero(covered) * picture.pixels.itemsize:
        raise ValueError("its hidden pixels do not fill its boxes")
    picture.pixels[covered] = np.frombuffer(contents, picture.pixels.dtype.newbyteorder(">"))
    return picture
