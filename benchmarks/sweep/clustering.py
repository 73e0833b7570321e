"""k-means."""

from functools import partial
from typing import Any

import numpy as np

import lbpcore
from benchmarks import kmeans
from benchmarks.data import Array
from benchmarks.sweep.inputs import blobs
from benchmarks.sweep.race import Case

_ITERATIONS = 10


def _name(count: int, features: int, k: int, dtype: str) -> str:
    return f"{count:,} rows of {features:,}, k = {k:,}, {dtype}"


def _cost(centroids: Array, samples: Array, *_: object) -> float:
    return float(np.square(lbpcore.nearest_neighbors(samples, centroids).distances, dtype=float).mean())


def _lloyd(count: int, features: int, k: int, dtype: str) -> Case:
    peers = {"scikit-learn": partial(kmeans.scikit_learn_centroids, "lloyd")}
    if 1 < count * k < 3e7:
        peers["scikit-learn, Elkan"] = partial(kmeans.scikit_learn_centroids, "elkan")
    if dtype == "float32":
        peers["faiss"] = partial(kmeans.faiss_centroids)
    return Case(
        f"`KMeans.fit`, {_ITERATIONS} iterations: {_name(count, features, k, dtype)}",
        lambda: (samples := blobs(count, features, dtype), samples[:k].copy(), "euclidean", _ITERATIONS),
        kmeans.our_centroids,
        dict(peers),
        _cost,
        tolerance=0.01,
    )


def _scikit_learn(k: int, **settings: Any) -> Any:
    from sklearn.cluster import KMeans

    return KMeans(k, random_state=0, **settings)


def _defaults(count: int, features: int, k: int, dtype: str) -> Case:
    return Case(
        f"`KMeans.fit`, defaults: {_name(count, features, k, dtype)}",
        lambda: (blobs(count, features, dtype),),
        lambda samples: lbpcore.KMeans(k, random_state=0).fit(samples).cluster_centers_,
        {"scikit-learn": lambda samples: _scikit_learn(k).fit(samples).cluster_centers_},
        _cost,
        tolerance=0.15,
        random=True,
    )


def _predicting(count: int, features: int, k: int, dtype: str) -> Case:
    def inputs() -> tuple[Any, ...]:
        start = blobs(k, features, dtype, seed=1)
        models = lbpcore.KMeans(k, init=start), _scikit_learn(k, init=start)
        return blobs(count, features, dtype), *(model.fit(start) for model in models)

    return Case(
        f"`KMeans.predict`: {_name(count, features, k, dtype)}",
        inputs,
        lambda samples, ours, _: ours.predict(samples),
        {"scikit-learn": lambda samples, _, theirs: theirs.predict(samples)},
        tolerance=0.01,
    )


def cases() -> list[Case]:
    return [
        _lloyd(30, 3, 2, "float64"),
        _lloyd(1000, 17, 7, "float32"),
        _lloyd(500_000, 3, 2, "float32"),
        _lloyd(500_000, 3, 16, "float64"),
        _lloyd(300_000, 3, 256, "float32"),
        _lloyd(50_000, 3, 4096, "float32"),
        _lloyd(200_000, 17, 2, "float64"),
        _lloyd(200_000, 17, 10, "float32"),
        _lloyd(50_000, 131, 2, "float32"),
        _lloyd(50_000, 131, 33, "float32"),
        _lloyd(30_000, 131, 300, "float64"),
        _lloyd(20_000, 33, 4096, "float32"),
        _lloyd(5000, 4096, 2, "float32"),
        _lloyd(5000, 4096, 20, "float64"),
        _lloyd(4000, 4096, 500, "float32"),
        _defaults(150, 4, 3, "float64"),
        _defaults(100_000, 3, 64, "float64"),
        _defaults(20_000, 50, 500, "float32"),
        _defaults(10_000, 784, 10, "float32"),
        _defaults(3000, 4096, 100, "float32"),
        _predicting(1, 64, 10, "float64"),
        _predicting(1, 256, 4096, "float32"),
        _predicting(500_000, 3, 8, "float32"),
        _predicting(200_000, 3, 1000, "float64"),
        _predicting(100_000, 131, 2, "float32"),
        _predicting(50_000, 131, 300, "float32"),
        _predicting(5000, 4096, 20, "float64"),
    ]
