"""Lloyd's iteration from sums over blocks. Streaming and Dask both use it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._runtime import execution
from lbpcore.learning.blocks import Blocks
from lbpcore.learning.worst import Worst


@dataclass(frozen=True, eq=False)
class _Statistics:
    sums: Array
    """Each cluster's weighted differences from its centroid, and then its weight."""
    cost: float
    worst: Worst
    labels: list[Array]

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.sums + other.sums, self.cost + other.cost, self.worst + other.worst, self.labels + other.labels
        )


@dataclass(frozen=True, eq=False)
class BlockClustering:
    metric: str
    weights: Array | None
    n_threads: int | None

    def run(
        self, blocks: Blocks, centroids: Array, max_iter: int, tol: float, report: Callable[[int, int], object] | None
    ) -> tuple[Array, Array, float, int]:
        """The centroids, labels, inertia and iterations."""
        centroids, iterations, done = self._in_space(centroids), 0, False
        while not done:
            total = blocks.fold(partial(self._add_block, centroids, False))
            moved, variance = self._moved(centroids, total)
            iterations += 1
            done = np.square(moved - centroids, dtype=float).sum() <= tol * variance or iterations == max_iter
            centroids = moved
            if report:
                report(max_iter if done else iterations, max_iter)
        total = blocks.fold(partial(self._add_block, centroids, True))
        return (
            centroids,
            np.concatenate(total.labels),
            total.cost / (1 if self.metric == "euclidean" else 2),
            iterations,
        )

    def _add_block(
        self, centroids: Array, keep_labels: bool, total: _Statistics | None, rows: Array, first: int
    ) -> _Statistics:
        weights = np.ones(len(rows)) if self.weights is None else self.weights[first : first + len(rows)]
        sums = np.zeros((len(centroids), centroids.shape[1] + 1))
        metric = getattr(_core.Metric, self.metric)
        labels, costs = _core.add_cluster_sums(rows, centroids, sums, weights, metric, execution(self.n_threads))
        worst = Worst.among(rows, costs * (weights > 0), len(centroids))
        own = _Statistics(sums, float((weights * costs).sum()), worst, [labels] * keep_labels)
        return own if total is None else total + own

    def _moved(self, centroids: Array, total: _Statistics) -> tuple[Array, float]:
        """The next centroids, and the columns' mean variance. An empty cluster takes one of the furthest samples."""
        weights = total.sums[:, -1]
        steps = total.sums[:, :-1] / np.where(weights > 0, weights, 1)[:, None]
        means = centroids + steps
        between = np.square(means - np.average(means, axis=0, weights=weights))
        scatter = total.cost + weights @ (between - np.square(steps)).sum(axis=1)
        empty = np.flatnonzero(weights == 0)[: np.count_nonzero(total.worst.errors)]
        means[empty] = total.worst.rows[: len(empty)]
        return self._in_space(means).astype(centroids.dtype), max(0, scatter) / weights.sum() / centroids.shape[1]

    def _in_space(self, rows: Array) -> Array:
        return _core.centroids_of(np.ascontiguousarray(rows), getattr(_core.Metric, self.metric))
