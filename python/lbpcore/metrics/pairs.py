"""The ROC of every query against every row of a gallery."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import Array, choice, row_pair
from lbpcore._runtime import Progress, execution
from lbpcore.distances import Metric
from lbpcore.metrics.plots import draw_cmc
from lbpcore.metrics.roc import Verification


@dataclass(frozen=True, eq=False, repr=False)
class AllPairs(Verification):
    """A `Verification`, and the rate of identification. `all_pairs` makes one."""

    ceilings: NDArray[np.float64]
    """For each threshold, a bound on the scores that it is the first to accept."""
    ranks: NDArray[np.int64]
    """For each query, the place of its best mate among the gallery's rows, from 1, or 0 if it has none."""

    @property
    def rank1(self) -> float:
        """Of the queries that have a mate, the share whose best match is one. Ties go to the lower row."""
        return float(self.cmc()[0])

    def cmc(self) -> NDArray[np.float64]:
        """The cumulative match characteristic: entry k is the share of those with a mate in their best k + 1 rows."""
        counts = np.bincount(self.ranks)[1:]
        return np.asarray(np.cumsum(counts) / counts.sum())

    def plot(self, kind: Literal["roc", "det", "cmc"] = "roc", ax: Any = None, **style: Any) -> Any:
        """As `Verification.plot`, which lacks "cmc"."""
        return draw_cmc(self.cmc(), ax, style) if kind == "cmc" else super().plot(kind, ax, **style)

    def _best_score(self, point: int) -> float:
        return float(self.ceilings[point])

    def __repr__(self) -> str:
        return f"AllPairs(auc={self.auc:.4f}, eer={self.eer:.4f}, rank1={self.rank1:.4f})"


def all_pairs(
    queries: ArrayLike,
    gallery: ArrayLike,
    query_ids: ArrayLike,
    gallery_ids: ArrayLike,
    *,
    metric: Metric = "cosine",
    exclude_self: bool = False,
    n_threads: int | None = None,
    progress: Progress = None,
) -> AllPairs:
    """Compare each query with each row of the gallery, without storing the impostors' scores.

    The curve and every rate are exact. Beyond 2**18 pairs, neighbouring impostor scores share a point of `roc()`, and
    `threshold_at_far` may be a little stricter than the loosest: by 2**-15, for a cosine.

    Parameters
    ----------
    queries, gallery : arrays of shape (rows, features)
    query_ids, gallery_ids : arrays of shape (rows,)
        Numbers or names. A pair with equal ids is genuine.
    metric : as in `pairwise_distances`
        Under "cosine" and "correlation" a score is that similarity. Under the others it is the distance.
    exclude_self : bool
        Leave out query i against gallery row i, where both come from the same images.

    Examples
    --------
    >>> rows = [[1, 0], [1, 0.1], [0, 1], [0.1, 1]]
    >>> all_pairs(rows, rows, list("aabb"), list("aabb"), exclude_self=True)
    AllPairs(auc=1.0000, eer=0.0000, rank1=1.0000)
    """
    left, right = row_pair("queries", queries, "gallery", gallery)
    names = _ids("query_ids", query_ids, len(left)), _ids("gallery_ids", gallery_ids, len(right))
    numbers: dict[object, int] = {}
    ids = (np.array([numbers.setdefault(name, len(numbers)) for name in each], np.int64) for each in names)
    thresholds, ceilings, genuine, impostors, ranks = _core.all_pairs(
        left,
        right,
        next(ids),
        next(ids),
        exclude_self,
        choice("metric", metric, _core.Metric),
        execution(n_threads, progress, "Comparing"),
    )
    return AllPairs(thresholds, genuine, impostors, ceilings, ranks, distances=bool(thresholds[0] < 0))


def _ids(name: str, ids: ArrayLike, rows: int) -> list[object]:
    array: Array = np.asarray(ids)
    if array.shape != (rows,):
        raise ValueError(f"{name} (shape {array.shape}) must have one id for each of the {rows} rows")
    if np.any(array != array):
        raise ValueError(f"{name} contains NaN")
    return list(array.tolist())
