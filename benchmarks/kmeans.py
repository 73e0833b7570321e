"""k-means from one start for 25 iterations, against scikit-learn, faiss and SuperKMeans."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, duration, isolated, measure, require, thread_count
from lbpcore.learning.kmeans import ClusterMetric

_ITERATIONS = 25


@dataclass(frozen=True)
class Problem:
    kind: str
    n_samples: int
    n_clusters: int
    metric: ClusterMetric

    def time(self, faces: Path, cluster: Callable[[data.Array, data.Array], data.Array]) -> Timing:
        """Its outcome is the mean distance to the nearest centroid."""
        if self.kind == "histograms":
            cells = lbpcore.lbp_histograms(np.load(faces), regions=[(24, 30, 40, 32), (64, 30, 40, 32)])
            samples = np.random.default_rng(0).permutation(cells.reshape(-1, 256))[: self.n_samples]
        else:
            samples = data.patches(faces, self.n_samples)
        samples = data.unit(samples) if self.metric == "cosine" else samples  # The peers need that done.
        return measure(
            lambda: cluster(samples, samples[: self.n_clusters].copy()),
            lambda centroids: float(lbpcore.nearest_neighbors(samples, centroids, 1, self.metric).distances.mean()),
        )


def ours(faces: Path, problem: Problem) -> Timing:
    def cluster(samples: data.Array, start: data.Array) -> data.Array:
        return (
            lbpcore.KMeans(len(start), problem.metric, start, max_iter=_ITERATIONS, tol=0).fit(samples).cluster_centers_
        )

    return problem.time(faces, cluster)


def by_scikit_learn(algorithm: str, faces: Path, problem: Problem) -> Timing:
    from sklearn.cluster import KMeans

    options = {"n_init": 1, "max_iter": _ITERATIONS, "tol": 0, "algorithm": algorithm}
    return problem.time(
        faces, lambda samples, start: KMeans(len(start), init=start, **options).fit(samples).cluster_centers_
    )


def by_faiss(faces: Path, problem: Problem) -> Timing:
    import faiss

    def cluster(samples: data.Array, start: data.Array) -> data.Array:
        options = {
            "niter": _ITERATIONS,
            "spherical": problem.metric == "cosine",
            "max_points_per_centroid": len(samples),
        }
        model = faiss.Kmeans(samples.shape[1], len(start), **options)
        model.train(samples, init_centroids=start)
        return np.asarray(model.centroids)

    return problem.time(faces, cluster)


def by_superkmeans(faces: Path, problem: Problem) -> Timing:
    """It takes no start, so it draws its own."""
    from superkmeans import SuperKMeans

    def cluster(samples: data.Array, start: data.Array) -> data.Array:
        options = {"sampling_fraction": 1.0, "max_points_per_cluster": len(samples), "early_termination": False}
        model = SuperKMeans(
            *start.shape,
            hierarchical=False,
            iters=_ITERATIONS,
            n_threads=thread_count(),
            angular=problem.metric == "cosine",
            **options,
        )
        return np.asarray(model.train(samples))

    return problem.time(faces, cluster)


def rows(faces: Path) -> Iterator[Row]:
    for kind, n_samples, n_clusters in (("histograms", 13_233, 200), ("patches", 200_000, 1024)):
        peers: dict[str, Callable[[Path, Problem], Timing]] = {
            "faiss": by_faiss,
            "SuperKMeans": by_superkmeans,
            "scikit-learn": partial(by_scikit_learn, "lloyd"),
        }
        if kind == "histograms":  # Its bounds would take gigabytes for the patches.
            peers["scikit-learn, Elkan"] = partial(by_scikit_learn, "elkan")
        for metric, other in (("euclidean", "l1"), ("cosine", "correlation")):
            problem = Problem(kind, n_samples, n_clusters, cast(ClusterMetric, metric))
            timings = {name: isolated(partial(peer, faces, problem)) for name, peer in peers.items()}
            name, theirs = min(timings.items(), key=lambda item: item[1].seconds)
            mine = isolated(partial(ours, faces, problem))
            require(mine.outcome <= 1.01 * theirs.outcome, f"a cost of {mine.outcome} against {theirs.outcome}")
            peerless = isolated(partial(ours, faces, replace(problem, metric=cast(ClusterMetric, other))))
            note = f"cost {mine.outcome / theirs.outcome:.3f} of the peer's; {other}: {duration(peerless.seconds)}"
            yield Row(f"{n_samples:,} {kind}, k = {n_clusters:,}, {metric}", name, mine, theirs, 2, note)
