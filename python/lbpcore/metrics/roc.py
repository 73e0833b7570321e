"""The exact ROC of a verifier's scores. A pair is accepted where its score >= the threshold, or its distance <= it."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import Array, real_array, real_number
from lbpcore.metrics.plots import draw_det, draw_roc

Failed: TypeAlias = Literal["raise", "reject", "skip"]


class Roc(NamedTuple):
    """A point for infinity and for each distinct score, from the strictest threshold on."""

    far: NDArray[np.float64]
    vr: NDArray[np.float64]
    thresholds: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Verification:
    """How many genuine and impostor pairs each of some ever looser thresholds accepts. `verification` makes one."""

    thresholds: NDArray[np.float64]
    genuine: NDArray[np.int64]
    impostors: NDArray[np.int64]
    distances: bool = field(default=False, kw_only=True)
    """Whether lower scores are more alike, so that the thresholds rise."""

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
        """The loosest threshold that accepts at most this fraction of the impostors."""
        return self._sign * self._just_above_next(self._point_at_far(far))

    def vr_at_far(self, far: float) -> float:
        """The fraction of genuine pairs that `threshold_at_far(far)` accepts."""
        return float(self.genuine[self._point_at_far(far)] / self.genuine[-1])

    @property
    def best_threshold(self) -> np.float64:
        """The threshold with the least sum of the two error rates, midway between the scores around it."""
        far, vr, thresholds = self.roc()
        point = 1 + int(np.argmax((vr - far)[1 : self._points]))
        middle = self._sign * thresholds[point : min(point + 2, self._points)].mean()
        return self._sign * max(np.float64(middle), self._just_above_next(point))

    def plot(self, kind: Literal["roc", "det"] = "roc", ax: Any = None, **style: Any) -> Any:
        """Draw a curve on Matplotlib's axes, the current ones by default, and return those. It needs `[plot]`.

        `style` goes to their `plot`, as in label="mine".
        """
        if kind not in ("roc", "det"):
            raise ValueError(f"kind={kind!r} is no curve that a {type(self).__name__} has")
        far, vr, _ = self.roc()
        return (draw_roc if kind == "roc" else draw_det)(far[: self._points], vr[: self._points], ax, style)

    @property
    def _sign(self) -> int:
        """Times this, higher scores are more alike. The private methods work on such scores."""
        return -1 if self.distances else 1

    @property
    def _points(self) -> int:
        """The number of points that a threshold can reach. Failed comparisons have a last one, which none does."""
        return len(self.thresholds) - bool(np.isinf(self.thresholds[-1]))

    def _just_above_next(self, point: int) -> np.float64:
        """A NumPy scalar, as a Python float would be rounded down in a comparison with float32 scores."""
        if point + 1 == self._points:
            return np.float64(self._sign * self.thresholds[point])
        return np.float64(np.nextafter(self._sign * self._best_score(point + 1), np.inf))

    def _best_score(self, point: int) -> float:
        """Among those that this point is the first to accept."""
        return float(self.thresholds[point])

    def _point_at_far(self, far: float) -> int:
        total = int(self.impostors[-1])
        if not 0 <= real_number("far", far) <= 1:
            raise ValueError(f"far={far} must be a fraction from 0 to 1")
        allowed = math.floor(float(far) * total * (1 + 1e-12))  # 0.29 * 100 falls just short of 29.
        if allowed < 1:
            raise ValueError(f"far={far} is not measurable with {total} impostor pairs; the least is 1/{total}")
        return int(np.searchsorted(self.impostors[: self._points], allowed, side="right")) - 1

    def __repr__(self) -> str:
        return f"Verification(auc={self.auc:.4f}, eer={self.eer:.4f})"


def verification(
    genuine: ArrayLike, impostor: ArrayLike, *, distances: bool = False, failed: Failed = "raise"
) -> Verification:
    """The ROC of scores for pairs of one person and for pairs of two.

    Parameters
    ----------
    genuine, impostor : arrays of scores
    distances : bool
        Lower means more alike. Otherwise higher does.
    failed : {"raise", "reject", "skip"}
        What a failed comparison is: an error, a pair that no threshold accepts, or left out. Its score is NaN, or the
        infinity that is least alike.

    Examples
    --------
    >>> verification([3, 4], [1, 2])
    Verification(auc=1.0000, eer=0.0000)
    """
    if failed not in get_args(Failed):
        raise ValueError(f"failed={failed!r} must be one of 'raise', 'reject', 'skip'")
    scores = [_sorted_scores(*each, distances, failed) for each in (("genuine", genuine), ("impostor", impostor))]
    both = np.concatenate([*scores, [np.inf]])
    order = np.argsort(both, kind="stable")  # It only has to merge.
    merged = both[order]
    below = np.flatnonzero(np.concatenate([[True], merged[1:] != merged[:-1]]))
    is_genuine: Array = order < len(scores[0])
    accepted = len(scores[0]) - np.subtract(np.cumsum(is_genuine), is_genuine)[below]
    thresholds, impostors = -merged[below] if distances else merged[below], len(both) - 1 - below - accepted
    return Verification(thresholds[::-1], accepted[::-1], impostors[::-1], distances=distances)


def _sorted_scores(name: str, scores: ArrayLike, distances: bool, failed: Failed) -> Array:
    """Higher is more alike, and a rejected pair has minus infinity."""
    given = real_array(name, scores)
    array = np.sort(np.negative(given, dtype=np.float64) if distances else given, axis=None).astype(
        np.float64, copy=False
    )
    if array.size and not np.isfinite(array[[0, -1]]).all():
        if failed == "raise" or np.any(array == np.inf):
            advice = "; if those are failed comparisons, give `failed`" * (failed == "raise")
            raise ValueError(f"{name} contains NaN or infinity{advice}")
        good = array[np.isfinite(array)]
        array = good if failed == "skip" else np.concatenate([np.full(len(array) - len(good), -np.inf), good])
    if array.size == 0 or array[-1] == -np.inf:
        raise ValueError(f"{name} has no scores")
    return array
