"""The passes over blocks that the core's streamed k-means asks for. Streaming and Dask both use them."""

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

    def run(self, blocks: Blocks, start: Array, options: _core.KmeansOptions) -> tuple[Array, Array, float, int]:
        """The centroids, labels, inertia and iterations."""
        labels: list[Array] = []

        def run_pass(centroids: Array, last: bool) -> tuple[Array, float, Array]:
            total = blocks.fold(partial(self._add_block, centroids, last))
            labels.extend(total.labels)
            return total.sums, total.cost, total.worst.rows[total.worst.errors > 0]

        centroids, inertia, iterations = _core.kmeans_streamed(start, run_pass, options)
        return centroids, np.concatenate(labels), inertia, iterations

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
