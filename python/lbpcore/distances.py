"""Distances between rows, and the search for the nearest."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import choice, row_pair, whole_number
from lbpcore._runtime import Progress, execution

Metric: TypeAlias = Literal["euclidean", "l1", "cosine", "correlation", "chi2", "intersection"]


class Neighbors(NamedTuple):
    """What `nearest_neighbors` found. Both have shape (queries, k), nearest first."""

    distances: NDArray[np.floating[Any]]
    indices: NDArray[np.int64]


def pairwise_distances(
    a: ArrayLike,
    b: ArrayLike | None = None,
    metric: Metric = "euclidean",
    *,
    n_threads: int | None = None,
    progress: Progress = None,
) -> NDArray[np.floating[Any]]:
    """The distance from each row of `a` to each row of `b`, or of `a` itself.

    Parameters
    ----------
    a, b : arrays of shape (rows, features), or (features,) for one row
    metric : {"euclidean", "l1", "cosine", "correlation", "chi2", "intersection"}
        chi2 is sum (a - b)^2 / (a + b), and intersection is 1 - sum min(a, b). Neither takes negative values.
    n_threads : int, optional
        All available cores by default. The result does not depend on it.
    progress : callable or True, optional
        Called with (pairs done, all pairs). True shows a bar.

    Returns
    -------
    array of shape (len(a), len(b))
        float64 if either input is, else float32.

    Examples
    --------
    >>> pairwise_distances([[1, 0], [0.5, 0.5]], [0, 1], "intersection").tolist()
    [[1.0], [0.5]]
    """
    left, right = row_pair("a", a, "b", a if b is None else b)
    how = execution(n_threads, progress, "Comparing")
    return _core.pairwise_distances(left, right, choice("metric", metric, _core.Metric), how)


def nearest_neighbors(
    queries: ArrayLike,
    gallery: ArrayLike,
    k: int = 1,
    metric: Metric = "euclidean",
    *,
    n_threads: int | None = None,
    progress: Progress = None,
) -> Neighbors:
    """The `k` rows of `gallery` that are nearest to each query, by exact search. Ties go to the lower index.

    The other arguments are those of `pairwise_distances`, whose matrix is never stored.

    Examples
    --------
    >>> nearest_neighbors([[0, 1]], [[3, 5], [0, 2], [9, 9]], k=2)
    Neighbors(distances=array([[1., 5.]], dtype=float32), indices=array([[1, 0]]))
    """
    left, right = row_pair("queries", queries, "gallery", gallery)
    how = execution(n_threads, progress, "Searching")
    return Neighbors(
        *_core.nearest_neighbors(left, right, whole_number("k", k), choice("metric", metric, _core.Metric), how)
    )
