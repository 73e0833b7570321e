"""The detectors from before neural networks: dlib's HOG, and a cascade after Viola and Jones."""

import threading
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._extras import import_extra
from lbpcore.faces.detection.scanner import Reach
from lbpcore.faces.detection.search import SearchingDetector

_dlib_lock = threading.Lock()  # Its detector keeps the image that it is scanning.


def load_dlib(purpose: str) -> ModuleType:
    if _core.lacks_avx():
        raise ImportError(f"{purpose} needs dlib, whose wheels need a CPU with AVX, and this one has none")
    return import_extra("dlib", "face", purpose)


@cache
def _hog() -> Any:
    return load_dlib("The HOG detector").get_frontal_face_detector()


@dataclass(frozen=True)
class HogDetector(SearchingDetector):
    """dlib's HOG detector, for frontal faces of about 80 pixels and more.

    Each of `upsample` doublings of the image halves that size. By default a small photo gets one. A `threshold` below 0
    finds more faces, and more that are none.
    """

    upsample: int | None = None
    threshold: float = 0

    @property
    def reach(self) -> Reach:
        return Reach(
            smallest=80, tile=2048, enlarge=None if self.upsample is None else 2**self.upsample, holds_gil=True
        )

    def scan(self, image: NDArray[np.uint8]) -> Array:
        with _dlib_lock:
            boxes, scores, _ = _hog().run(np.ascontiguousarray(image), 0, self.threshold)
        rows = [
            (box.left(), box.top(), box.width(), box.height(), score) for box, score in zip(boxes, scores, strict=True)
        ]
        return np.reshape(rows, (-1, 5))


@cache
def _cascade() -> Any:
    data, feature = (import_extra(f"skimage.{name}", "face", "The cascade detector") for name in ("data", "feature"))
    return feature.Cascade(data.lbp_frontal_face_cascade_filename())


@dataclass(frozen=True)
class CascadeDetector(SearchingDetector):
    """scikit-image's boosted cascade, after Viola and Jones, for upright faces of `min_size` pixels and more."""

    min_size: int = 48

    @property
    def reach(self) -> Reach:
        return Reach(
            smallest=self.min_size, tile=max(2048, 32 * self.min_size), enlarge=1, rotate=False, holds_gil=True
        )

    def scan(self, image: NDArray[np.uint8]) -> Array:
        if min(image.shape) <= self.min_size:
            return np.empty((0, 5))
        sizes = {"min_size": (self.min_size,) * 2, "max_size": (min(image.shape),) * 2}
        found = _cascade().detect_multi_scale(np.array(image), scale_factor=1.15, step_ratio=1, **sizes)
        return np.reshape([(each["c"], each["r"], each["width"], each["height"], 1) for each in found], (-1, 5))
