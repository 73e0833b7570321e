"""The rectangles of whole pixels that are covered."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lbpcore._arguments import real_array

MAX_BOXES = 10_000
"""Of those that a user gives. The faces that are found have no limit."""


class Rectangle(NamedTuple):
    """Whole pixels of a photo as it is displayed, from their top left corner."""

    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @property
    def area(self) -> int:
        return self.width * self.height

    def shared_area(self, other: "Rectangle") -> int:
        ends = (min(self[axis] + self[axis + 2], other[axis] + other[axis + 2]) for axis in (0, 1))
        return math.prod(max(0, end - max(self[axis], other[axis])) for axis, end in enumerate(ends))

    def intersection_over_union(self, other: "Rectangle") -> float:
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)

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


def without(box: Rectangle, holes: Iterable[Rectangle]) -> list[Rectangle]:
    """What is left of the box, in pieces that do not overlap."""
    pieces = [box]
    for hole in holes:
        pieces = [part for piece in pieces for part in (_around_hole(piece, hole) if piece.overlaps(hole) else [piece])]
    return pieces


def _around_hole(box: Rectangle, hole: Rectangle) -> list[Rectangle]:
    """The parts to its left and right, at the box's full height, and those above and below it."""
    left, right = max(box.x, hole.x), min(box.x + box.width, hole.x + hole.width)
    below = hole.y + hole.height
    parts = [
        Rectangle(box.x, box.y, left - box.x, box.height),
        Rectangle(right, box.y, box.x + box.width - right, box.height),
        Rectangle(left, box.y, right - left, hole.y - box.y),
        Rectangle(left, below, right - left, box.y + box.height - below),
    ]
    return [part for part in parts if min(part.width, part.height) > 0]


def disjoint(boxes: list[Rectangle]) -> list[Rectangle]:
    """The same pixels, in pieces that do not overlap."""
    return [piece for index, box in enumerate(boxes) for piece in without(box, filter(box.overlaps, boxes[:index]))]


def apart(boxes: list[Rectangle]) -> list[Rectangle]:
    """Boxes that overlap are replaced by one around them."""
    result: list[Rectangle] = []
    for box in boxes:
        while (other := next((each for each in result if each.overlaps(box)), None)) is not None:
            result.remove(other)
            box = box.joined(other)
        result.append(box)
    return result
