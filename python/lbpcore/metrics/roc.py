"""The exact ROC of a verifier's scores. A pair is accepted where its score >= the threshold."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import Array, real_array, real_number


class Roc(NamedTuple):
    """A point for infinity and for each distinct score, by falling threshold."""

    far: NDArray[np.float64]
    vr: NDArray[np.float64]
    thresholds: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Verification:
    """How many genuine and impostor pairs each of some falling thresholds accepts. `verification` makes one."""

    thresholds: NDArray[np.float64]
    genuine: NDArray[np.int64]
    impostors: NDArray[np.int64]

    def roc(self) -> Roc:
        """The false-accept and verification rates."""
        return Roc(self.impostors / self.impostors[-1], self.genuine / self.genuine[-1], self.thresholds)

    @property
    def auc(self) -> float:
        """The chance that a genuine pair outscores an impostor pair, with half for a tie."""
        heights = np.add(self.genuine[1:], self.genuine[:-1], dtype=float)
        heights *= np.diff(self.impostors)
        return float(heights.sum() / 2 / self.genuine[-1] / self.impostors[-1])

    @property
    def eer(self) -> float:
        """The rate at which false accepts and false rejects are equal, by linear interpolation."""
        far, vr, _ = self.roc()
        return float(np.interp(1, far + vr, far))

    def threshold_at_far(self, far: float) -> np.float64:
        """The lowest threshold that accepts at most this fraction of the impostors."""
        return self._just_above_next(self._point_at_far(far))

    def vr_at_far(self, far: float) -> float:
        """The fraction of genuine pairs that `threshold_at_far(far)` accepts."""
        return float(self.genuine[self._point_at_far(far)] / self.genuine[-1])

    @property
    def best_threshold(self) -> np.float64:
        """The threshold with the least sum of the two error rates, midway between the scores around it."""
        far, vr, thresholds = self.roc()
        point = 1 + int(np.argmax((vr - far)[1:]))
        return max(np.float64(thresholds[point : point + 2].mean()), self._just_above_next(point))

    def _just_above_next(self, point: int) -> np.float64:
        """A NumPy scalar, as a Python float would be rounded down in a comparison with float32 scores."""
        last = point + 1 == len(self.thresholds)
        return np.float64(self.thresholds[point] if last else np.nextafter(self._highest_score(point + 1), np.inf))

    def _highest_score(self, point: int) -> float:
        """Among those that this point is the first to accept."""
        return float(self.thresholds[point])

    def _point_at_far(self, far: float) -> int:
        total = int(self.impostors[-1])
        if not 0 <= real_number("far", far) <= 1:
            raise ValueError(f"far={far} must be a fraction from 0 to 1")
        allowed = math.floor(float(far) * total * (1 + 1e-12))  # 0.29 * 100 falls just short of 29.
        if allowed < 1:
            raise ValueError(f"far={far} is not measurable with {total} impostor pairs; the least is 1/{total}")
        return int(np.searchsorted(self.impostors, allowed, side="right")) - 1

    def __repr__(self) -> str:
        return f"Verification(auc={self.auc:.4f}, eer={self.eer:.4f})"


def verification(genuine: ArrayLike, impostor: ArrayLike) -> Verification:
    """The ROC of scores for pairs of one person and for pairs of two. Higher means more alike.

    Examples
    --------
    >>> verification([3, 4], [1, 2])
    Verification(auc=1.0000, eer=0.0000)
    """
    scores = _sorted_scores("genuine", genuine), _sorted_scores("impostor", impostor)
    both = np.concatenate([*scores, [np.inf]])
    order = np.argsort(both, kind="stable")  # It only has to merge.
    merged = both[order]
    below = np.flatnonzero(np.concatenate([[True], merged[1:] != merged[:-1]]))
    is_genuine: Array = order < len(scores[0])
    accepted = len(scores[0]) - np.subtract(np.cumsum(is_genuine), is_genuine)[below]
    return Verification(merged[below][::-1], accepted[::-1], (len(both) - 1 - below - accepted)[::-1])


def _sorted_scores(name: str, scores: ArrayLike) -> Array:
    array = np.sort(real_array(name, scores), axis=None).astype(np.float64, copy=False)
    if array.size == 0:
        raise ValueError(f"{name} has no scores")
    if not np.isfinite(array[[0, -1]]).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return array
