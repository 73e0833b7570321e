"""From the faces in a photo to the rectangles that hide them."""

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lbpcore._arguments import real_number, whole_number
from lbpcore.faces import CenterFaceDetector, Detector, Face
from lbpcore.faces.detection.face import FOREHEAD
from lbpcore.faces.detection.merging import FaceIndex
from lbpcore.faces.detection.search import search
from lbpcore.faces.detection.yunet import given_or_default
from lbpcore.images.reading import Photo, read_shown
from lbpcore.privacy.boxes import Rectangle, rectangles, without
from lbpcore.storage.files import FilePath

Keep: TypeAlias = Face | ArrayLike | Iterable[Face | ArrayLike]
"""Faces, boxes, or faces' numbers from 1 at the left."""

MARGIN = 0.35
"""On each side of a face, as a share of its width or height."""

_HEAD_MARGIN = 0.15
_LEAST_HELD = 0.6  # A box to keep stands for a face only if it holds this share of it.


class Cover(NamedTuple):
    whole: Rectangle
    """With the margin."""
    face: Rectangle
    """From the hairline to the chin."""
    head: Rectangle
    """With the ears and some hair, which is what stays visible if it is kept."""

    @classmethod
    def of_box(cls, box: Rectangle) -> Self:
        """A box that the user gives has no margin to give way."""
        return cls(box, box, box)

    @classmethod
    def of_face(cls, face: Face, margin: float, shape: tuple[int, ...]) -> Self:
        return cls(*(_around(face, each, shape) for each in (margin, 0, _HEAD_MARGIN)))


class Plan(NamedTuple):
    """What to hide."""

    boxes: list[Rectangle]
    covers: list[Rectangle]
    """The same, before any gave way to a face that is kept."""
    kept: list[Rectangle]
    """The covers that are left out."""


def find_faces(
    photo: Photo,
    *,
    detector: Detector | None = None,
    keep: Keep | None = None,
    margin: float = MARGIN,
    detector_model: FilePath | None = None,
    n_threads: int | None = None,
) -> list[Rectangle]:
    """The boxes that `deappear` would cover, from left to right: each face, with a margin.

    It errs towards covering, and needs the `[face]` extra. The arguments are those of `deappear`. Beside a face that is
    kept, a cover can come in several pieces.
    """
    pixels = read_shown(photo)
    return plan_covers(
        find_covers(pixels, detectors_for(detector, detector_model), margin, n_threads), keep, pixels.shape
    ).boxes


def detectors_for(detector: Detector | None, detector_model: FilePath | None) -> list[Detector]:
    """The one that is given or the default, and CenterFace too if its file is given."""
    first = given_or_default(detector)
    return [first] if detector_model is None else [first, CenterFaceDetector(detector_model)]


def find_covers(photo: Photo, detectors: Sequence[Detector], margin: float, n_threads: int | None) -> list[Cover]:
    """From left to right."""
    return [cover for cover, _ in scored_covers(photo, detectors, margin, n_threads)]


def scored_covers(
    photo: Photo, detectors: Sequence[Detector], margin: float, n_threads: int | None
) -> list[tuple[Cover, float]]:
    """The same, each with the detector's score."""
    check_margin(margin)
    pixels = read_shown(photo)
    faces = found_by_any(detectors, lambda detector: search(pixels, detector, "cover", n_threads))
    return sorted((Cover.of_face(face, margin, pixels.shape), face.score) for face in faces)


def check_margin(margin: float) -> None:
    if not 0 <= real_number("margin", margin) <= 10:
        raise ValueError(f"margin={margin} must be from 0 to 10, as a share of a face's size")


def found_by_any(detectors: Sequence[Detector], find: Callable[[Detector], list[Face]]) -> list[Face]:
    """Each face once."""
    faces: list[Face] = []
    for detector in detectors:
        earlier = FaceIndex(faces)
        faces += [face for face in find(detector) if not earlier.same_as(face)]
    return faces


def plan_covers(covers: Sequence[Cover], keep: Keep | None, shape: tuple[int, ...]) -> Plan:
    """All but what `keep` names. A margin gives way to that, but another face's own box never does."""
    kept, places = _chosen(covers, keep, shape)
    visible = [*(covers[index].head for index in sorted(kept)), *places]
    others, boxes = [cover for index, cover in enumerate(covers) if index not in kept], []
    for cover in others:
        holes = [piece for place in visible if place.overlaps(cover.whole) for piece in without(place, [cover.face])]
        boxes += without(cover.whole, holes)
    return Plan(boxes, [cover.whole for cover in others], [covers[index].whole for index in sorted(kept)])


def _chosen(covers: Sequence[Cover], keep: Keep | None, shape: tuple[int, ...]) -> tuple[set[int], list[Rectangle]]:
    """The indices of the covers that `keep` names, and any further places that it asks to leave visible."""
    indices, places = set(), []
    for entry in _entries(keep):
        if not isinstance(entry, Face) and np.ndim(entry) == 0:
            if (number := whole_number("keep", entry, least=1)) > len(covers):
                raise ValueError(f"there is no face {number}, as the number found is {len(covers)}")
            indices.add(number - 1)
            continue
        (place,) = [_around(entry, 0, shape)] if isinstance(entry, Face) else rectangles(entry, shape)
        held = [index for index, cover in enumerate(covers) if _holds(place, cover)]
        # A box stands for one face at most, so that a generous one never uncovers a neighbour.
        if held:
            indices.add(max(held, key=lambda index: max(place.intersection_over_union(box) for box in covers[index])))
        if not any(place == covers[index].whole for index in held):
            places.append(place)
    return indices, places


def _entries(keep: Keep | None) -> list[Face | ArrayLike]:
    if keep is None:
        return []
    if isinstance(keep, Face) or not isinstance(keep, Iterable):
        return [keep]
    entries = list(keep)
    # Four numbers in a tuple are one box, as they are for `boxes`. In a list they are faces' numbers.
    is_box = isinstance(keep, tuple | np.ndarray) and len(entries) == 4 and all(map(np.isscalar, entries))
    return [keep] if is_box else entries  # type: ignore[list-item]


def _holds(place: Rectangle, cover: Cover) -> bool:
    return (
        place.shared_area(cover.face) >= _LEAST_HELD * cover.face.area
        or place.intersection_over_union(cover.face) >= 0.4
    )


def _around(face: Face, margin: float, shape: tuple[int, ...]) -> Rectangle:
    """The pixels around the face with its forehead and this margin, taken as an ellipse that may be rotated."""
    width, height = face.box[2], face.box[3] / (1 - FOREHEAD)
    turn = cmath.rect(1, math.radians(face.angle))
    centre = face.centre - 1j * turn * height * FOREHEAD / 2
    across, down = (
        (1 + 2 * margin) * math.hypot(turn.real * along, turn.imag * aside)
        for along, aside in ((width, height), (height, width))
    )
    # A rotated face that barely shows in the photo still gets a pixel of it.
    x, y = np.clip(
        [centre.real - across / 2, centre.imag - down / 2], [0.5 - across, 0.5 - down], [shape[1] - 0.5, shape[0] - 0.5]
    )
    return rectangles((x, y, across, down), shape)[0]
