"""What the search needs of a detector."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array


@dataclass(frozen=True)
class Reach:
    """What one scan finds, which decides the views that the search gives it."""

    smallest: int
    """The side in pixels from which it finds faces reliably."""
    tile: int
    """The longest side of an image to give it."""
    colour: bool = False
    enlarge: float | None = None
    """How much to enlarge every photo, or None to leave that to the search."""
    capacity: int | None = None
    """If a scan finds this many faces, it may have left some out."""
    rotate: bool = True
    """False if it has no scores, by which to tell a rotated face from what only looks like one."""
    holds_gil: bool = False


@dataclass(frozen=True)
class Thresholds:
    """For a detector whose scans also give doubtful candidates, which a closer look then settles."""

    naming: float
    """The score that a face needs to be detected."""
    covering: float
    """The lower one that it needs to be covered."""


class Scanner(ABC):
    """A detector that scans one image for upright faces, and leaves the other sizes and rotations to the search."""

    @property
    @abstractmethod
    def reach(self) -> Reach: ...

    @property
    def thresholds(self) -> Thresholds | None:
        """None if everything that a scan gives is a face."""
        return None

    @abstractmethod
    def scan(self, image: NDArray[np.uint8]) -> Array:
        """A row of x, y, width, height and score for each face, with boxes as in `Face`."""
