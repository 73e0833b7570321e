"""Pairwise distances and nearest neighbours, against scikit-learn."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, measure, race, require
from lbpcore.distances import Metric

Shape = tuple[int, int, int]


def _histograms(faces: Path, shape: Shape) -> list[data.Array]:
    rows, columns, bins = shape
    pattern = lbpcore.Pattern.circular(mapping="raw" if bins == 256 else "uniform")
    cells = lbpcore.lbp_histograms(np.load(faces)[: (rows + columns) // 64 + 1], pattern).reshape(-1, bins)
    return np.split(cells[: rows + columns], [rows])


def _mean(distances: data.Array) -> float:
    return float(distances.mean(dtype=float))


def ours(faces: Path, shape: Shape, metric: Metric, k: int) -> Timing:
    a, b = _histograms(faces, shape)
    if k:
        return measure(lambda: lbpcore.nearest_neighbors(a, b, k, metric).distances, _mean, 0.5)
    return measure(lambda: lbpcore.pairwise_distances(a, b, metric), _mean, 0.5)


def by_scikit_learn(faces: Path, shape: Shape, metric: Metric, k: int) -> Timing:
    from sklearn.metrics import pairwise
    from sklearn.neighbors import NearestNeighbors

    a, b = _histograms(faces, shape)
    if k:
        search = NearestNeighbors(n_neighbors=k, algorithm="brute", metric=metric).fit(b)
        return measure(lambda: search.kneighbors(a)[0], _mean, 0.5)
    work = pairwise.additive_chi2_kernel if metric == "chi2" else partial(pairwise.pairwise_distances, metric=metric)
    return measure(lambda: work(a, b), lambda distances: abs(_mean(distances)), 0.5)


def rows(faces: Path) -> Iterator[Row]:
    metrics: list[Metric] = ["euclidean", "l1", "cosine", "correlation", "chi2"]
    cases = [((2000, 2000, 256), metric, 0) for metric in metrics]
    cases += [((1000, 20_000, 256), "euclidean", 5), ((1, 100_000, 59), "euclidean", 5)]
    for shape, metric, k in cases:
        mine, theirs = race(ours, by_scikit_learn, faces, shape, metric, k, rounds=1)
        require(abs(mine.outcome / theirs.outcome - 1) < 1e-3, f"{mine.outcome} against {theirs.outcome}")
        work = f"{f'{k} nearest' if k else 'All pairs'}, {metric}: {shape[0]:,} x {shape[1]:,} rows of {shape[2]}"
        yield Row(work, "scikit-learn", mine, theirs, 2)
