"""Detecting faces with their landmarks, and warping them to one pose."""

import math
from dataclasses import replace
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import real_array
from lbpcore.faces.detection.face import Detector, Face, as_face
from lbpcore.faces.detection.search import LIKE_SIZE, Purpose, search
from lbpcore.faces.detection.yunet import given_or_default
from lbpcore.faces.landmarks import LANDMARKS, Points, bundled_landmarker, to_pairs, to_points
from lbpcore.images.reading import Photo, name_of, read_grey_bytes, read_shown

SIDE = _core.ALIGNED_SIDE
"""Of an aligned face."""

EYES = tuple((eye.real, eye.imag) for eye in _core.ALIGNED_EYES)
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


def detect(image: Photo, detector: Detector | None = None, *, n_threads: int | None = None) -> list[Face]:
    """The faces in a photo with their landmarks, the most prominent first: large, and near the middle.

    Those that the detector is far less sure of than of its best come last.

    Parameters
    ----------
    image : path, a file's contents, Pillow image, or array that is grey or RGB
    detector : Detector, optional
        `YuNetDetector()` by default, which needs the `[face]` extra. For boxes of your own: `lambda image: boxes`.
    """
    return _faces_and_grey(image, detector, "name", n_threads)[0]


def _faces_and_grey(
    image: Photo, detector: Detector | None, purpose: Purpose, n_threads: int | None
) -> tuple[list[Face], NDArray[np.uint8]]:
    pixels = read_shown(image)
    grey, faces = read_grey_bytes(pixels), by_prominence(pixels, detector, purpose, n_threads)
    return [replace(face, landmarks=to_pairs(_points(grey, face))) for face in faces], grey


def align(image: Photo, face: Face | ArrayLike | None = None, *, detector: Detector | None = None) -> NDArray[np.uint8]:
    """The face as 128x128 grey pixels, turned, scaled and shifted so that its eyes lie at `EYES`.

    `face` is a `Face`, a box (x, y, width, height), or the two eyes' centres ((x, y), (x, y)), the picture's left
    one first. By default it is the most prominent that `detector` finds, and a photo without one is a ValueError.
    A pixel beyond the photo's edge is 0, and every other is at least 1.
    """
    if face is None:
        pixels = read_shown(image)
        grey, face = read_grey_bytes(pixels), main_faces(pixels, detector, name_of(image))[0]
    else:
        grey = read_grey_bytes(image)
    if not isinstance(face, Face) and np.shape(face) == (2, 2):
        return _core.align_by_eyes(grey, *to_points(real_array("face", face)).tolist())
    return _core.align_by_landmarks(grey, _points(grey, as_face(face, grey.shape)).tolist())


def align_all(
    image: Photo, detector: Detector | None, n_threads: int | None, purpose: Purpose = "name"
) -> tuple[list[Face], NDArray[np.uint8]]:
    """What `detect` finds, and each of those faces aligned."""
    faces, grey = _faces_and_grey(image, detector, purpose, n_threads)
    return faces, np.array([align(grey, face) for face in faces], np.uint8).reshape(-1, SIDE, SIDE)


def align_unambiguous(image: Photo, face: Face | ArrayLike | None, detector: Detector | None) -> NDArray[np.uint8]:
    """`align`, but it does not choose between faces of like size."""
    if face is not None:
        return align(image, face)
    pixels = read_shown(image)
    if len(faces := main_faces(pixels, detector, name_of(image))) > 1:
        raise ValueError(
            f"{name_of(image)} has {len(faces)} faces of like size; choose one by `face`, or by --face and its number "
            "from the left"
        )
    return align(pixels, faces[0])


def main_faces(pixels: NDArray[np.uint8], detector: Detector | None, name: str) -> list[Face]:
    """The most prominent face, and then any others of like size. A photo without a face is a ValueError."""
    if not (faces := by_prominence(pixels, detector, "main")):
        raise ValueError(f"no face was found in {name}")
    first = faces[0]
    return [
        face for face in faces if face.size >= LIKE_SIZE * first.size and face.score >= _DOUBTFUL * first.score
    ] or [first]


def by_prominence(
    pixels: NDArray[np.uint8], detector: Detector | None, purpose: Purpose, n_threads: int | None = None
) -> list[Face]:
    faces = search(pixels, given_or_default(detector), purpose, n_threads)
    least_score = _DOUBTFUL * max((face.score for face in faces), default=0)

    def prominence(face: Face) -> tuple[bool, float]:
        off_centre = math.hypot(face.centre.real / pixels.shape[1] - 0.5, face.centre.imag / pixels.shape[0] - 0.5)
        return face.score >= least_score, face.size * (1 - off_centre)

    return sorted(faces, key=prominence, reverse=True)


def _points(grey: NDArray[np.uint8], face: Face) -> Points:
    if face.landmarks is None:
        return np.array(bundled_landmarker().native.in_box(grey, *face.box, face.angle))
    pairs = real_array("landmarks", face.landmarks)
    if pairs.shape != (len(LANDMARKS), 2):
        raise ValueError(f"landmarks (shape {pairs.shape}) must be (x, y) for each of the {len(LANDMARKS)} LANDMARKS")
    return to_points(pairs)
