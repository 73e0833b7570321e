"""What a detector finds, and what a detector is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import Array, real_array

Box: TypeAlias = tuple[float, float, float, float]

# The networks learnt boxes that reach from the hairline to the chin. This share of such a box lies above a `Face`'s.
# On LFW it makes their boxes give the landmarker the same first guess as HOG's, which it was trained from.
FOREHEAD = 0.12


@dataclass(frozen=True, eq=False)
class Face:
    """A face in a photo, in the coordinates in which the photo is displayed."""

    box: Box
    """(x, y, width, height), from about the brows to the chin. A face that the edge cuts has a box that crosses it."""
    landmarks: NDArray[np.float64] | None = field(default=None, repr=False)
    """(x, y) for each of `LANDMARKS`. `detect` fills them in."""
    score: float = 1.0
    """The detector's confidence. Scales differ between detectors."""
    angle: float = 0.0
    """Roughly how far the face is rotated clockwise, in degrees. Its box is rotated as far, about its own centre."""

    @property
    def centre(self) -> complex:
        """Of the box, as x + iy."""
        x, y, width, height = self.box
        return complex(x + width / 2, y + height / 2)

    @property
    def size(self) -> float:
        """The side of a square of the box's area."""
        return float((self.box[2] * self.box[3]) ** 0.5)


class Detector(Protocol):
    """Any function from a grey uint8 image to its faces, or to their boxes."""

    def __call__(self, image: NDArray[np.uint8], /) -> Iterable[Face | Box]: ...


def as_face(given: Face | ArrayLike, shape: tuple[int, ...]) -> Face:
    """A face or its box, once it is clear that it lies in a photo of this shape."""
    box = real_array("a face's box", given.box if isinstance(given, Face) else given)
    if box.shape != (4,) or not np.isfinite(box).all() or min(box[2:]) <= 0:
        raise ValueError(f"a face's box must be (x, y, width, height) with a positive size, not {box.tolist()}")
    if np.any(box[:2] >= (shape[1], shape[0])) or np.any(box[:2] + box[2:].astype(float) <= 0):
        raise ValueError(f"the box {box.tolist()} lies outside a photo {shape[1]} wide and {shape[0]} high")
    return given if isinstance(given, Face) else Face(tuple(box.tolist()))


def without_forehead(rows: Array) -> Array:
    """Rows of x, y, width, height and score, from a network's boxes to a `Face`'s."""
    cut = FOREHEAD * rows[:, 3:4]
    return np.asarray(rows + cut * [0, 1, 0, -1, 0])
