"""The rectangles of whole pixels that are covered."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lbpcore._arguments import real_array

MAX_BOXES = 10_000


class Rectangle(NamedTuple):
    """Whole pixels of a photo as it is displayed, from their top left corner."""

    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def overlaps(self, other: "Rectangle") -> bool:
        return all(-other[axis + 2] < other[axis] - self[axis] < self[axis + 2] for axis in (0, 1))

    def joined(self, other: "Rectangle") -> "Rectangle":
        x, y = min(self.x, other.x), min(self.y, other.y)
        right, bottom = (max(box[axis] + box[axis + 2] for box in (self, other)) for axis in (0, 1))
        return Rectangle(x, y, right - x, bottom - y)


def rectangles(boxes: ArrayLike, shape: tuple[int, ...]) -> list[Rectangle]:
    """Every pixel that each box touches, in a photo of this shape. One box alone may be given too."""
    array = real_array("boxes", boxes).astype(float)
    if array.size == 0:
        return []
    if array.ndim > 2 or array.shape[-1:] != (4,):
        raise ValueError(f"boxes (shape {array.shape}) must each be (x, y, width, height)")
    array = np.atleast_2d(array)
    if len(array) > MAX_BOXES:
        raise ValueError(f"there are {len(array):,} boxes, and the limit is {MAX_BOXES:,}")
    limits = shape[1], shape[0]
    result = []
    for box in array:
        shown = ",".join(f"{value:g}" for value in box)
        if not np.isfinite(box).all() or box[2:].min() <= 0:
            raise ValueError(f"the box {shown} must be x, y, width and height, with a positive size")
        first, end = np.floor(box[:2]).clip(0, limits), np.ceil(box[:2] + box[2:]).clip(0, limits)
        if np.any(first >= end):
            raise ValueError(f"the box {shown} lies outside a photo {shape[1]} wide and {shape[0]} high")
        result.append(Rectangle(*map(int, (*first, *(end - first)))))
    return result


def apart(boxes: list[Rectangle]) -> list[Rectangle]:
    """Boxes that overlap are replaced by one around them."""
    result: list[Rectangle] = []
    for box in boxes:
        while (other := next((each for each in result if each.overlaps(box)), None)) is not None:
            result.remove(other)
            box = box.joined(other)
        result.append(box)
    return result
