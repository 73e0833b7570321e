"""Finding faces' boxes."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lbpcore import _core
from lbpcore._extras import import_extra

Box: TypeAlias = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Face:
    """A face in a photo, in the coordinates in which the photo is displayed."""

    box: Box
    """(x, y, width, height), from about the brows to the chin."""
    landmarks: NDArray[np.float64] | None = field(default=None, repr=False)
    """(x, y) for each of `LANDMARKS`. `detect` fills them in."""
    score: float = 1.0
    """The detector's confidence. Scales differ between detectors."""


class Detector(Protocol):
    """Any function from a grey uint8 image to its faces, or to their boxes."""

    def __call__(self, image: NDArray[np.uint8], /) -> Iterable[Face | Box]: ...


def check_detector(detector: Detector) -> None:
    """Fails now, and not for each photo of a batch, if its package or its model is missing."""
    detector(np.zeros((64, 64), np.uint8))


def load_dlib(purpose: str) -> ModuleType:
    if _core.lacks_avx():
        raise ImportError(f"{purpose} needs dlib, whose wheels need a CPU with AVX, and this one has none")
    return import_extra("dlib", "face", purpose)


_dlib_lock = threading.Lock()  # Its detector keeps the image that it is scanning.


@cache
def _hog() -> Any:
    return load_dlib("Finding faces").get_frontal_face_detector()


@dataclass(frozen=True)
class HogDetector:
    """dlib's HOG detector, for upright faces of about 80 pixels and more.

    Each of `upsample` doublings of the image halves that size. By default there is one only if no face is found. A
    `threshold` below 0 finds more faces, and more that are none.
    """

    upsample: int | None = None
    threshold: float = 0

    def __call__(self, image: NDArray[np.uint8], /) -> list[Face]:
        for doublings in (0, 1) if self.upsample is None else (self.upsample,):
            with _dlib_lock:
                boxes, scores, _ = _hog().run(np.ascontiguousarray(image), doublings, self.threshold)
            if boxes:
                break
        return [Face((b.left(), b.top(), b.width(), b.height()), score=s) for b, s in zip(boxes, scores, strict=True)]


@cache
def _cascade() -> Any:
    data, feature = (import_extra(f"skimage.{name}", "face", "The cascade detector") for name in ("data", "feature"))
    return feature.Cascade(data.lbp_frontal_face_cascade_filename())


@dataclass(frozen=True)
class CascadeDetector:
    """scikit-image's boosted cascade, after Viola and Jones, for upright faces of `min_size` pixels and more."""

    min_size: int = 48

    def __call__(self, image: NDArray[np.uint8], /) -> list[Face]:
        if min(image.shape) <= self.min_size:
            return []
        sizes = {"min_size": (self.min_size,) * 2, "max_size": (min(image.shape),) * 2}
        found = _cascade().detect_multi_scale(np.array(image), scale_factor=1.15, step_ratio=1, **sizes)
        return [Face((each["c"], each["r"], each["width"], each["height"])) for each in found]
