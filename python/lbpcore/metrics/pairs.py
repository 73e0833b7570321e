"""The ROC of every query against every row of a gallery."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import Array, row_pair
from lbpcore._runtime import Progress, execution
from lbpcore.metrics.roc import Verification


@dataclass(frozen=True, eq=False, repr=False)
class AllPairs(Verification):
    """A `Verification`, and the rate of identification. `all_pairs` makes one."""

    ceilings: NDArray[np.float64]
    """For each threshold, a bound on the scores that it is the first to accept."""
    rank1: float
    """Of the queries that are in a genuine pair, the share whose best match is genuine. Ties go to the lower row."""

    def _highest_score(self, point: int) -> float:
        return float(self.ceilings[point])

    def __repr__(self) -> str:
        return f"AllPairs(auc={self.auc:.4f}, eer={self.eer:.4f}, rank1={self.rank1:.4f})"


def all_pairs(
    queries: ArrayLike,
    gallery: ArrayLike,
    query_ids: ArrayLike,
    gallery_ids: ArrayLike,
    *,
    exclude_self: bool = False,
    n_threads: int | None = None,
    progress: Progress = None,
) -> AllPairs:
    """Compare each query with each row of the gallery by cosine, without storing the impostors' scores.

    The curve and every rate are exact. Beyond 2**18 pairs, neighbouring impostor scores share a point of `roc()`, and
    `threshold_at_far` may be up to 2**-15 above the lowest.

    Parameters
    ----------
    queries, gallery : arrays of shape (rows, features)
    query_ids, gallery_ids : arrays of shape (rows,)
        Numbers or names. A pair with equal ids is genuine.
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
    thresholds, ceilings, genuine, impostors, mated, identified = _core.all_pairs(
        left, right, next(ids), next(ids), exclude_self, execution(n_threads, progress, "Comparing")
    )
    return AllPairs(thresholds, genuine, impostors, ceilings, identified / mated)


def _ids(name: str, ids: ArrayLike, rows: int) -> list[object]:
    array: Array = np.asarray(ids)
    if array.shape != (rows,):
        raise ValueError(f"{name} (shape {array.shape}) must have one id for each of the {rows} rows")
    if np.any(array != array):
        raise ValueError(f"{name} contains NaN")
    return list(array.tolist())
