"""The sealed scheme: a plain fill, with the pixels that it replaces encrypted."""

import numpy as np
from numpy.typing import NDArray

from lbpcore.images.picture import Picture
from lbpcore.privacy.boxes import Rectangle
from lbpcore.privacy.envelope import big_endian


def _covered(picture: Picture, boxes: list[Rectangle]) -> NDArray[np.bool_]:
    """A mask of the pixels' own shape, which NumPy applies without listing its places."""
    mask = np.zeros(picture.pixels.shape, bool)
    for box in boxes:
        mask[box.slices] = True
    return mask


def cover(picture: Picture, boxes: list[Rectangle]) -> tuple[Picture, bytes]:
    """The picture with its boxes opaque grey, and the pixels that were there: each once, row by row."""
    visible = picture.pixels.copy()
    for box in boxes:
        visible[*box.slices, : picture.colours] = picture.white // 255 * 128
        visible[*box.slices, picture.colours :] = picture.white
    return Picture(visible, picture.space), big_endian(picture.pixels[_covered(picture, boxes)]).tobytes()


def uncover(picture: Picture, boxes: list[Rectangle], contents: bytes) -> Picture:
    covered = _covered(picture, boxes)
    if len(contents) != np.count_nonzero(covered) * picture.pixels.itemsize:
        raise ValueError("its hidden pixels do not fill its boxes")
    picture.pixels[covered] = np.frombuffer(contents, picture.pixels.dtype.newbyteorder(">"))
    return picture
