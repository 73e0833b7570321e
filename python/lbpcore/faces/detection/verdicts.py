"""Which of the candidates that were looked at closely count as faces."""

import math

import numpy as np

from lbpcore.faces.detection.face import Face
from lbpcore.faces.detection.merging import FaceIndex
from lbpcore.faces.detection.scanner import Thresholds

SURE = 0.7
"""Few things but faces keep this score under a close look."""

_CLEARLY_BETTER = 0.08

# In a crowd, a face of few pixels is doubtful by nature, and covering one in vain costs little. So the score that it
# needs falls with its size, from the usual at the second of these to a share of that at the first.
_CROWD_SIZES = (24, 44)
_CROWD_SHARE = 0.5


def accepted(candidates: list[Face], thresholds: Thresholds, covering: bool) -> list[Face]:
    """A candidate is in a crowd if the photo has a sure face of about its size."""
    sure = [face for face in candidates if face.score >= SURE]
    index, octaves = FaceIndex(sure), {_octave(face) for face in sure}

    def needs(face: Face) -> float:
        if not covering:
            return thresholds.naming
        if thresholds.covering >= SURE or not any(_octave(face) + step in octaves for step in (-1, 0, 1)):
            return thresholds.covering
        return thresholds.covering * float(np.interp(face.size, _CROWD_SIZES, (_CROWD_SHARE, 1)))

    def is_part_of(face: Face, other: Face) -> bool:
        """An eye, or a head with its hair, can pass for a face of its own, above all in a view at another angle."""
        distance = abs(other.centre - face.centre) / other.size
        if face.angle == other.angle:
            return face.score < max(SURE, other.score - _CLEARLY_BETTER) and distance < 0.5
        return face.score < other.score and distance < 0.7

    return [
        face
        for face in candidates
        if face.score >= needs(face) and not any(is_part_of(face, other) for other in index.near(face))
    ]


def _octave(face: Face) -> int:
    return round(math.log2(face.size))
