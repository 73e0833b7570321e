"""Distances and searches."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import lbpcore
from benchmarks.data import Array
from benchmarks.sweep.inputs import blobs, described
from benchmarks.sweep.race import Case
from lbpcore.distances import Metric


def _two_sets(rows: int, columns: int, features: int, dtype: str) -> tuple[Array, Array]:
    return blobs(rows, features, dtype), blobs(columns, features, dtype, seed=1)


def _all_by_scikit_learn(a: Array, b: Array, metric: str) -> Any:
    from sklearn.metrics import pairwise

    return -pairwise.additive_chi2_kernel(a, b) if metric == "chi2" else pairwise.pairwise_distances(a, b, metric)


def _all_by_scipy(a: Array, b: Array, metric: str) -> Any:
    from scipy.spatial.distance import cdist

    return cdist(a, b, "cityblock" if metric == "l1" else metric)


def _all_by_faiss(a: Array, b: Array, metric: str) -> Any:
    import faiss

    sums = faiss.pairwise_distances(a, b, faiss.METRIC_L1 if metric == "l1" else faiss.METRIC_L2)
    return sums if metric == "l1" else np.sqrt(sums, out=sums)


def _all_pairs(shape: tuple[int, int, int], dtype: str, metric: Metric) -> Case:
    peers = {"scikit-learn": _all_by_scikit_learn}
    if metric != "chi2" and shape[0] * shape[1] * shape[2] < 2e8:
        peers["SciPy"] = _all_by_scipy
    if metric in ("euclidean", "l1") and dtype == "float32":
        peers["faiss"] = _all_by_faiss
    return Case(
        f"`pairwise_distances`, {metric}: {described(*shape[:2])} rows of {shape[2]:,}, {dtype}",
        partial(_two_sets, *shape, dtype),
        partial(lbpcore.pairwise_distances, metric=metric),
        {name: partial(peer, metric=metric) for name, peer in peers.items()},
        tolerance=0.01,
    )


def _search_by_scikit_learn(queries: Array, gallery: Array, k: int, metric: str) -> Any:
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=k, metric=metric, algorithm="brute").fit(gallery).kneighbors(queries)[0]


def _search_by_tree(queries: Array, gallery: Array, k: int, metric: str) -> Any:
    from scipy.spatial import KDTree

    return KDTree(gallery, balanced_tree=False).query(queries, k, p=1 if metric == "l1" else 2, workers=-1)[0]


def _search_by_faiss(queries: Array, gallery: Array, k: int, metric: str) -> Any:
    import faiss

    if metric == "cosine":
        queries, gallery = queries.copy(), gallery.copy()
        faiss.normalize_L2(queries)
        faiss.normalize_L2(gallery)
        return 1 - faiss.knn(queries, gallery, k, faiss.METRIC_INNER_PRODUCT)[0]
    sums = faiss.knn(queries, gallery, k, faiss.METRIC_L1 if metric == "l1" else faiss.METRIC_L2)[0]
    return sums if metric == "l1" else np.sqrt(sums)


def _search(shape: tuple[int, int, int], dtype: str, k: int, metric: Metric) -> Case:
    peers = {"SciPy `KDTree`": _search_by_tree} if shape[2] <= 16 and metric != "cosine" else {}
    if shape[0] * shape[1] < 2e8:
        peers["scikit-learn"] = _search_by_scikit_learn
        if dtype == "float32":
            peers["faiss"] = _search_by_faiss
    return Case(
        f"`nearest_neighbors`, k = {k}, {metric}: {described(*shape[:2])} rows of {shape[2]:,}, {dtype}",
        partial(_two_sets, *shape, dtype),
        lambda queries, gallery: lbpcore.nearest_neighbors(queries, gallery, k, metric).distances,
        {name: partial(peer, k=k, metric=metric) for name, peer in peers.items()},
        tolerance=0.01,
    )


def _among_repeats(case: Case) -> Case:
    """The gallery repeats 40 rows, so every query meets ties."""

    def inputs() -> tuple[Array, Array]:
        queries, gallery = case.inputs()
        return queries, gallery[np.arange(len(gallery)) % 40]

    return replace(case, work=f"{case.work}, repeated rows", inputs=inputs)


def cases() -> list[Case]:
    return [
        _all_pairs((1, 1, 59), "float64", "euclidean"),
        _all_pairs((7, 13, 3), "float64", "cosine"),
        _all_pairs((3001, 2999, 3), "float32", "euclidean"),
        _all_pairs((3001, 2999, 3), "float64", "l1"),
        _all_pairs((1501, 1777, 131), "float32", "euclidean"),
        _all_pairs((1501, 1777, 131), "float64", "euclidean"),
        _all_pairs((1501, 1777, 131), "float64", "cosine"),
        _all_pairs((1501, 1777, 131), "float32", "l1"),
        _all_pairs((501, 777, 131), "float64", "chi2"),
        _all_pairs((601, 703, 4096), "float32", "euclidean"),
        _all_pairs((601, 703, 4096), "float64", "euclidean"),
        _all_pairs((601, 703, 4096), "float32", "cosine"),
        _all_pairs((1, 5000, 4096), "float32", "cosine"),
        _all_pairs((100_000, 2, 17), "float64", "euclidean"),
        _all_pairs((20_000, 9, 300), "float32", "euclidean"),
        _search((1, 100, 16), "float32", 1, "euclidean"),
        _search((1, 50_000, 384), "float32", 10, "cosine"),
        _search((1, 200_000, 3), "float64", 5, "euclidean"),
        _search((20_000, 50_000, 3), "float64", 5, "euclidean"),
        _search((20_000, 50_000, 3), "float32", 5, "l1"),
        _search((5000, 30_000, 8), "float32", 5, "euclidean"),
        _search((3000, 20_000, 33), "float32", 1, "euclidean"),
        _search((1001, 15_001, 131), "float32", 10, "euclidean"),
        _search((1001, 15_001, 131), "float64", 10, "euclidean"),
        _search((1001, 15_001, 131), "float32", 10, "cosine"),
        _search((1001, 15_001, 131), "float32", 500, "euclidean"),
        _search((301, 3001, 4096), "float32", 3, "euclidean"),
        _search((301, 3001, 4096), "float64", 3, "euclidean"),
        _among_repeats(_search((20_000, 50_000, 3), "float64", 5, "euclidean")),
        _among_repeats(_search((1001, 15_001, 131), "float32", 10, "euclidean")),
    ]
