"""What every verifier does with its templates: score pairs, set a threshold, and decide."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from lbpcore import _core
from lbpcore._arguments import Array, real_array, with_plain_rows
from lbpcore.descriptors.pixels import eight_bits
from lbpcore.faces import SIDE, Detector, align
from lbpcore.images.reading import Photo
from lbpcore.io.people import Pairs
from lbpcore.metrics import verification
from lbpcore.verification.decision import Decision


class Verifier(BaseEstimator, ABC):  # type: ignore[misc]
    threshold_: float | None

    @abstractmethod
    def transform(self, aligned: ArrayLike) -> NDArray[np.float32]:
        """A template for each aligned face."""

    @abstractmethod
    def compare(self, first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
        """The score of each template in `first` with its counterpart in `second`. Higher is more alike."""

    def calibrate(self, aligned: ArrayLike, pairs: ArrayLike, same: ArrayLike, far: float | None = None) -> Self:
        """Set the threshold from labelled pairs, as in `fit`: for this false-accept rate, or for the fewest errors."""
        templates = self.transform(aligned)
        labelled = checked_pairs(pairs, same, len(templates))
        self._set_threshold(score_pairs(self.compare, templates, labelled.indices), labelled.same, far)
        self._recalibrate(aligned, templates, labelled, far)
        return self

    def similarity(self, photo_a: Photo, photo_b: Photo, *, detector: Detector | None = None) -> float:
        """The score of the most prominent face in each photo. A photo without a face is a ValueError."""
        check_is_fitted(self)
        first, second = self.transform([align(photo, detector=detector) for photo in (photo_a, photo_b)])
        return float(self.compare(first, second))

    def verify(
        self, photo_a: Photo, photo_b: Photo, *, detector: Detector | None = None, far: float | None = None
    ) -> Decision:
        """Whether the most prominent faces of two photos are one person: "same", "different" or "unsure".

        `far` is the share of strangers that may be called the same, in place of the model's own.
        """
        return self.verify_aligned(align(photo_a, detector=detector), align(photo_b, detector=detector), far=far)

    def verify_aligned(self, first: ArrayLike, second: ArrayLike, *, far: float | None = None) -> Decision:
        """`verify` for two faces that `lbpcore.faces.align` gave."""
        check_is_fitted(self)
        if self.threshold_ is None:
            raise ValueError("this model has no threshold: fit it with pairs of enough people, or call calibrate")
        if len(faces := np.concatenate([face_batch(first), face_batch(second)])) != 2:
            raise ValueError(f"first and second must be one face each, not {len(faces)} together")
        templates = self.transform(faces)
        score = float(self.compare(*templates))
        return Decision(score, *_core.decide(score, templates, _core.face_conditions(faces), *self._rule(far)))

    def _rule(self, far: float | None) -> tuple[_core.Calibration | None, float, float]:
        """The calibration, the least score and the false-accept rate that a verdict follows."""
        if far is not None:
            raise ValueError("this model knows no false-accept rates; far needs a FaceVerifier")
        assert self.threshold_ is not None
        return None, self.threshold_, 0

    def _recalibrate(self, aligned: ArrayLike, templates: Array, pairs: Pairs, far: float | None) -> None:
        """For a model that has more than a threshold to learn from `calibrate`'s pairs."""

    def _set_threshold(self, scores: Array, same: Array, far: float | None = None) -> None:
        roc = verification(scores[same], scores[~same])
        self.threshold_ = float(roc.best_threshold if far is None else roc.threshold_at_far(far))


def score_pairs(compare: Callable[[Array, Array], Array], templates: Array, pairs: Array) -> Array:
    """A few at a time, as there can be millions."""
    return np.concatenate([compare(*templates[block.T]) for block in np.array_split(pairs, len(pairs) // 1024 + 1)])


def unit_vectors(vectors: Array) -> Array:
    """Along the last axis. Zeros stay zeros."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def template_cosines(first: Array, second: Array) -> NDArray[np.float64]:
    """Of vectors of norm 1, along the last axis."""
    return np.asarray(np.einsum("...i,...i->...", first, second).clip(-1, 1), np.float64)


def checked_templates(first: ArrayLike, second: ArrayLike, length: int) -> tuple[Array, Array]:
    a, b = real_array("first", first), real_array("second", second)
    if a.shape[-1:] != (length,) or b.shape[-1:] != (length,):
        raise ValueError(f"this model's templates have {length} entries, not shapes {a.shape} and {b.shape}")
    return a, b


def aligned_faces(aligned: ArrayLike) -> Array:
    faces = real_array("aligned", aligned)
    if faces.ndim not in (2, 3) or faces.shape[-2:] != (SIDE, SIDE):
        raise ValueError(f"aligned (shape {faces.shape}) must be {SIDE}x{SIDE} grey faces from lbpcore.faces.align")
    return faces


def face_batch(aligned: ArrayLike) -> NDArray[np.uint8]:
    """As the core takes them."""
    faces = aligned_faces(aligned).reshape(-1, SIDE, SIDE)
    return with_plain_rows(eight_bits("aligned", faces) if faces.size else faces, np.uint8)


def checked_pairs(pairs: ArrayLike | None, same: ArrayLike | None, n_faces: int) -> Pairs:
    if pairs is None or same is None:
        raise ValueError("pairs and same must be given together")
    indices, labels = real_array("pairs", pairs), real_array("same", same)
    if indices.shape != (labels.size, 2) or labels.ndim != 1 or indices.dtype.kind not in "iu":
        raise ValueError(
            f"pairs (shape {indices.shape}) must be two integers for each entry of same (shape {labels.shape})"
        )
    if set(np.unique(labels).tolist()) != {0, 1}:
        raise ValueError("same must be True or False for each pair, and must hold both")
    if indices.min() < 0 or indices.max() >= n_faces:
        raise ValueError(f"pairs spans {indices.min()} to {indices.max()}, but there are {n_faces} faces")
    return Pairs(indices.astype(np.int64), labels.astype(bool))
