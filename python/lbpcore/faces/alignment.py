"""Detecting faces with their landmarks, and warping them to one pose."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import real_array
from lbpcore.faces.detection.detectors import Detector, Face, HogDetector
from lbpcore.faces.landmarks import LANDMARKS, Points, bundled_landmarker, eye_centres, to_pairs, to_points
from lbpcore.images.reading import Photo, name_of, read_grey_bytes

SIDE = 128
"""Of an aligned face."""

EYES = ((41.5, 48.0), (85.5, 48.0))
"""Where the eyes' centres lie in an aligned face, as (x, y)."""

COMPONENTS = MappingProxyType(
    {
        "forehead": (28, 12, 72, 28),
        "left eye": (24, 30, 38, 30),
        "right eye": (66, 30, 38, 30),
        "nose": (48, 44, 32, 40),
        "left cheek": (24, 58, 28, 34),
        "right cheek": (76, 58, 28, 34),
        "mouth": (40, 82, 48, 32),
    }
)
"""The seven parts of an aligned face that LBP-Faces describes, as (x, y, width, height)."""

_DOUBTFUL = 0.1  # Below this share of the best score, a face is often none.


def detect(image: Photo, detector: Detector | None = None) -> list[Face]:
    """The faces in a photo with their landmarks, the most prominent first: large, and near the middle.

    Those that the detector is far less sure of than of its best come last.

    Parameters
    ----------
    image : path, a file's contents, Pillow image, or array that is grey or RGB
    detector : Detector, optional
        `HogDetector()` by default, which needs the `[face]` extra. For boxes of your own: `lambda image: boxes`.
    """
    grey = read_grey_bytes(image)
    return [_with_landmarks(grey, face) for face in _by_prominence(grey, detector)]


def align(image: Photo, face: Face | ArrayLike | None = None, *, detector: Detector | None = None) -> NDArray[np.uint8]:
    """The face as 128x128 grey pixels, turned, scaled and shifted so that its eyes lie at `EYES`.

    `face` is a `Face`, a box (x, y, width, height), or the two eyes' centres ((x, y), (x, y)), the picture's left
    one first. By default it is the most prominent that `detector` finds, and a photo without one is a ValueError.
    """
    grey = read_grey_bytes(image)
    if face is None:
        face = next(iter(_by_prominence(grey, detector)), None)
    if face is None:
        raise ValueError(f"no face was found in {name_of(image)}")
    if not isinstance(face, Face) and np.shape(face) == (2, 2):
        eyes = to_points(real_array("face", face))
    else:
        eyes = eye_centres(_points(grey, _as_face(face, grey)))
    return _core.warp(grey, *_core.fit_similarity(to_points(np.array(EYES)).tolist(), eyes.tolist()), SIDE)


def _as_face(given: Face | ArrayLike, grey: NDArray[np.uint8]) -> Face:
    box = real_array("a face's box", given.box if isinstance(given, Face) else given)
    if box.shape != (4,) or not np.isfinite(box).all() or min(box[2:]) <= 0:
        raise ValueError(f"a face's box must be (x, y, width, height) with a positive size, not {box.tolist()}")
    if np.any(box[:2] >= grey.shape[::-1]) or np.any(box[:2] + box[2:].astype(float) <= 0):
        raise ValueError(f"the box {box.tolist()} lies outside a photo {grey.shape[1]} wide and {grey.shape[0]} high")
    return given if isinstance(given, Face) else Face(tuple(box.tolist()))


def _by_prominence(grey: NDArray[np.uint8], detector: Detector | None) -> list[Face]:
    faces = [_as_face(face, grey) for face in (detector or HogDetector())(grey)]
    least_score = _DOUBTFUL * max((face.score for face in faces), default=0)

    def prominence(face: Face) -> tuple[bool, float]:
        x, y, width, height = face.box
        off_centre = np.hypot((x + width / 2) / grey.shape[1] - 0.5, (y + height / 2) / grey.shape[0] - 0.5)
        return face.score >= least_score, float(np.sqrt(width * height) * (1 - off_centre))

    return sorted(faces, key=prominence, reverse=True)


def _points(grey: NDArray[np.uint8], face: Face) -> Points:
    if face.landmarks is None:
        landmarker = bundled_landmarker()
        return landmarker.refine(grey, landmarker.first_guess(face.box))
    pairs = real_array("landmarks", face.landmarks)
    if pairs.shape != (len(LANDMARKS), 2):
        raise ValueError(f"landmarks (shape {pairs.shape}) must be (x, y) for each of the {len(LANDMARKS)} LANDMARKS")
    return to_points(pairs)


def _with_landmarks(grey: NDArray[np.uint8], face: Face) -> Face:
    return replace(face, landmarks=to_pairs(_points(grey, face)))
