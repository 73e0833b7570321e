"""k-means from one start for 25 iterations, against scikit-learn, faiss and SuperKMeans."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, duration, isolated, measure, require, thread_count
from lbpcore.learning.kmeans import ClusterMetric

_ITERATIONS = 25
Clusterer: TypeAlias = Callable[[data.Array, data.Array, ClusterMetric, int], data.Array]
"""From samples, a start, a metric and a number of iterations to centroids."""


@dataclass(frozen=True)
class Problem:
    kind: str
    n_samples: int
    n_clusters: int
    metric: ClusterMetric

    def time(self, faces: Path, cluster: Clusterer) -> Timing:
        """Its outcome is the mean distance to the nearest centroid."""
        if self.kind == "histograms":
            cells = lbpcore.lbp_histograms(np.load(faces), regions=[(24, 30, 40, 32), (64, 30, 40, 32)])
            samples = np.random.default_rng(0).permutation(cells.reshape(-1, 256))[: self.n_samples]
        else:
            samples = data.patches(faces, self.n_samples)
        samples = data.unit(samples) if self.metric == "cosine" else samples  # The peers need that done.
        return measure(
            lambda: cluster(samples, samples[: self.n_clusters].copy(), self.metric, _ITERATIONS),
            lambda centroids: float(lbpcore.nearest_neighbors(samples, centroids, 1, self.metric).distances.mean()),
        )


def our_centroids(samples: data.Array, start: data.Array, metric: ClusterMetric, iterations: int) -> data.Array:
    return lbpcore.KMeans(len(start), metric, start, max_iter=iterations, tol=0).fit(samples).cluster_centers_


def scikit_learn_centroids(
    algorithm: str, samples: data.Array, start: data.Array, _metric: ClusterMetric, iterations: int
) -> data.Array:
    from sklearn.cluster import KMeans

    model = KMeans(len(start), init=start, n_init=1, max_iter=iterations, tol=0, algorithm=algorithm)
    return np.asarray(model.fit(samples).cluster_centers_)


def faiss_centroids(samples: data.Array, start: data.Array, metric: ClusterMetric, iterations: int) -> data.Array:
    import faiss

    sizes = {"min_points_per_centroid": 1, "max_points_per_centroid": len(samples)}
    model = faiss.Kmeans(samples.shape[1], len(start), niter=iterations, spherical=metric == "cosine", **sizes)
    model.train(samples, init_centroids=start)
    return np.asarray(model.centroids)


def superkmeans_centroids(samples: data.Array, start: data.Array, metric: ClusterMetric, iterations: int) -> data.Array:
    """It takes no start, so it draws its own."""
    from superkmeans import SuperKMeans

    options = {"sampling_fraction": 1.0, "max_points_per_cluster": len(samples), "early_termination": False}
    options |= {"hierarchical": False, "iters": iterations, "n_threads": thread_count(), "angular": metric == "cosine"}
    return np.asarray(SuperKMeans(*start.shape, **options).train(samples))


def rows(faces: Path) -> Iterator[Row]:
    metrics: dict[ClusterMetric, ClusterMetric] = {"euclidean": "l1", "cosine": "correlation"}
    for kind, n_samples, n_clusters in (("histograms", 13_233, 200), ("patches", 200_000, 1024)):
        peers: dict[str, Clusterer] = {
            "faiss": faiss_centroids,
            "SuperKMeans": superkmeans_centroids,
            "scikit-learn": partial(scikit_learn_centroids, "lloyd"),
        }
        if kind == "histograms":  # Its bounds would take gigabytes for the patches.
            peers["scikit-learn, Elkan"] = partial(scikit_learn_centroids, "elkan")
        for metric, other in metrics.items():
            problem = Problem(kind, n_samples, n_clusters, metric)
            timings = {name: isolated(partial(problem.time, faces, peer)) for name, peer in peers.items()}
            name, theirs = min(timings.items(), key=lambda item: item[1].seconds)
            mine = isolated(partial(problem.time, faces, our_centroids))
            require(mine.outcome <= 1.01 * theirs.outcome, f"a cost of {mine.outcome} against {theirs.outcome}")
            peerless = isolated(partial(replace(problem, metric=other).time, faces, our_centroids))
            note = f"cost {mine.outcome / theirs.outcome:.3f} of the peer's; {other}: {duration(peerless.seconds)}"
            yield Row(f"{n_samples:,} {kind}, k = {n_clusters:,}, {metric}", name, mine, theirs, 2, note)
