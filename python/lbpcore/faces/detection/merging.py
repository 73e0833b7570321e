"""From many sightings to one for each face."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from lbpcore.faces.detection.face import Face

_MOST_SHIFT = 0.4  # Between two sightings of one face, in units of the larger's size.
_MOST_RATIO = 2
_GOOD_SHARE = 0.6


class FaceIndex:
    """Finds faces by their place and size, in time that does not grow with their number."""

    def __init__(self, faces: Iterable[Face] = ()) -> None:
        self._cells: defaultdict[int, defaultdict[tuple[int, int], list[Face]]] = defaultdict(lambda: defaultdict(list))
        for face in faces:
            self.add(face)

    def add(self, face: Face) -> None:
        octave = math.ceil(math.log2(face.size))
        self._cells[octave][_cell(face.centre, octave)].append(face)

    def near(self, face: Face) -> Iterator[Face]:
        """Those of at least half its size whose centre is within their own size of its centre, and some more."""
        for octave, cells in self._cells.items():
            if 2**octave * _MOST_RATIO >= face.size:
                x, y = _cell(face.centre, octave)
                for cell in product((x - 1, x, x + 1), (y - 1, y, y + 1)):
                    yield from cells.get(cell, ())

    def same_as(self, face: Face) -> Face | None:
        """The nearest that can be another sighting of this face."""
        same = (other for other in self.near(face) if is_same(face, other))
        return min(same, key=lambda other: abs(other.centre - face.centre), default=None)


def is_same(first: Face, second: Face) -> bool:
    smaller, larger = sorted((first.size, second.size))
    return larger < _MOST_RATIO * smaller and abs(first.centre - second.centre) < _MOST_SHIFT * larger


def distinct(sightings: Iterable[Face]) -> list[Face]:
    """The first sighting of each face."""
    index, faces = FaceIndex(), []
    for face in sightings:
        if index.same_as(face) is None:
            index.add(face)
            faces.append(face)
    return faces


def with_all_sightings(face: Face, sightings: FaceIndex) -> Face:
    """With a box around every good sighting of it. Views disagree on how far a face that is partly hidden reaches."""
    good = (
        each for each in sightings.near(face) if each.angle == face.angle and each.score >= _GOOD_SHARE * face.score
    )
    boxes = [face.box, *(each.box for each in good if is_same(face, each))]
    left, top = (min(box[axis] for box in boxes) for axis in (0, 1))
    right, bottom = (max(box[axis] + box[axis + 2] for box in boxes) for axis in (0, 1))
    return replace(face, box=(left, top, right - left, bottom - top))


def _cell(point: complex, octave: int) -> tuple[int, int]:
    return math.floor(point.real / 2**octave), math.floor(point.imag / 2**octave)
