"""k-means clustering under four metrics."""

import warnings
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from lbpcore import _core
from lbpcore._arguments import Array, choice, real_array, real_number, row_pair, whole_number
from lbpcore._dask import threads_for
from lbpcore._runtime import Progress, execution
from lbpcore.distances import pairwise_distances
from lbpcore.learning.arguments import Samples, Seed, draw_indices, draw_seed, given_start, new_samples
from lbpcore.learning.blocks import Blocks
from lbpcore.learning.cluster_statistics import BlockClustering
from lbpcore.learning.memory import MemoryLimit, block_rows
from lbpcore.storage.layout import REAL, Entry

ClusterMetric: TypeAlias = Literal["euclidean", "l1", "cosine", "correlation"]
Seeding: TypeAlias = Literal["k-means++", "sample", "uniform", "cluster"]


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Lloyd's k-means. Bounds skip most distances, and never change the result.

    Parameters
    ----------
    n_clusters : int
    metric : {"euclidean", "l1", "cosine", "correlation"}
        Centroids are means, medians, unit directions, and centred unit directions.
    init : {"k-means++", "sample", "uniform", "cluster"} or array of shape (n_clusters, n_features)
        "sample" takes distinct rows. "uniform" draws from each column's range, after the metric's
        normalisation. "cluster" first clusters a random tenth of the rows.
    n_init : int
        The number of starts, of which the lowest inertia is kept. A given start is run once.
    max_iter : int
    tol : float
        Stop once the centroids' squared moves sum to at most this times the columns' mean variance.
    random_state : int, RandomState or Generator, optional
    memory_limit : int or str, optional
        The most working memory, in bytes or as in "2GB". A fit that needs more reads the samples a block at a time.
        By default a large memory map is read so, and so is every Dask array.
    n_threads : int, optional
        All available cores by default. The result does not depend on it.
    progress : callable or True, optional
        Called with (done, total), in iterations. True shows a bar.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
        Each sample's nearest centroid. Ties go to the lower index.
    inertia_ : float
        The weighted sum of distances to those, which are squared for the Euclidean metric.
    n_iter_ : int

    Examples
    --------
    >>> KMeans(1, metric="l1").fit([[0], [1], [100]]).cluster_centers_.tolist()
    [[1.0]]
    """

    layout: ClassVar = {"cluster_centers_": Entry(("clusters", "features"), kinds=REAL)}

    def __init__(
        self,
        n_clusters: int = 8,
        metric: ClusterMetric = "euclidean",
        init: Seeding | ArrayLike = "k-means++",
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = None,
        *,
        memory_limit: MemoryLimit = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.memory_limit = memory_limit
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`. If it fails or is interrupted, an earlier fit stays."""
        samples, count = Samples(self, X), whole_number("n_clusters", self.n_clusters)
        start = given_start(self.init, "n_clusters", (count, samples.features), samples.dtype)
        weights, seed = _weights(sample_weight, samples.count), draw_seed(self.random_state)
        needs = _core.kmeans_memory(samples.shape, max(1, count), choice("metric", self.metric, _core.Metric))
        obstacle = "the medians of metric='l1' need all the samples at once" if self.metric == "l1" else ""
        step = block_rows(samples.given, needs, self.memory_limit, "k-means", obstacle)
        if step is None:
            fitted = _core.kmeans(samples.whole(), count, start, weights, self._options(seed, self.progress))
        else:
            fitted = self._fit_blocks(samples.blocks(step), count, start, weights, seed)
        self.cluster_centers_, self.labels_, self.inertia_, self.n_iter_ = fitted
        validate_data(self, X, skip_check_array=True)
        if (found := np.count_nonzero(np.bincount(self.labels_))) < count:
            message = f"only {found} of n_clusters={count} clusters have samples: too few distinct rows, or iterations"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _fit_blocks(
        self, blocks: Blocks, count: int, start: Array | None, weights: Array | None, seed: int
    ) -> tuple[Array, Array, float, int]:
        """The start is a whole fit on a random part of the rows, which spares many passes over all."""
        total, options = len(blocks.items), self._options(seed, None)
        if weights is not None and not (
            weights.shape == (total,) and np.all(weights >= 0) and 0 < weights.sum() < np.inf
        ):
            raise ValueError(f"sample_weight must have {total} finite entries, none below 0 and not all 0")
        if start is None:
            places = draw_indices(
                total if weights is None else np.flatnonzero(weights),
                _core.START_ROWS_PER_CLUSTER * max(1, count),
                seed,
            )
            start = _core.kmeans(
                blocks.take(places), count, None, None if weights is None else weights[places], options
            )[0]
        else:
            _core.kmeans(start, count, start, None, options)  # It checks the start and the settings, and ends at once.
            if count > total:
                raise ValueError(f"n_clusters={count} exceeds n_samples={total}")
        clustering = BlockClustering(self.metric, weights, threads_for(blocks.items, self.n_threads))
        return clustering.run(blocks, start, self._options(seed, self.progress))

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """The nearest centroid of each row."""
        return self._assign(X, None)[0]

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of `X`."""
        return -self._assign(X, sample_weight)[1]

    def transform(self, X: ArrayLike) -> NDArray[np.floating[Any]]:
        """The distance from each row to each centroid."""
        return pairwise_distances(*self._rows_and_centroids(X), self.metric, n_threads=self.n_threads)

    def _rows_and_centroids(self, X: ArrayLike) -> tuple[Array, Array]:
        return row_pair("X", new_samples(self, X), "cluster_centers_", self.cluster_centers_)

    def _assign(self, X: ArrayLike, sample_weight: ArrayLike | None) -> tuple[NDArray[np.int32], float]:
        samples, centroids = self._rows_and_centroids(X)
        weights = _weights(sample_weight, len(samples))
        return _core.assign_clusters(samples, centroids, weights, self._options(0, None))[1:3]

    def _options(self, seed: int, progress: Progress) -> _core.KmeansOptions:
        return _core.KmeansOptions(
            choice("metric", self.metric, _core.Metric),
            choice("init", self.init if isinstance(self.init, str) else "sample", _core.Seeding),
            whole_number("n_init", self.n_init),
            whole_number("max_iter", self.max_iter),
            real_number("tol", self.tol),
            seed,
            execution(self.n_threads, progress, "k-means"),
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _weights(sample_weight: ArrayLike | None, count: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = real_array("sample_weight", sample_weight)
    return np.array(np.broadcast_to(weights, count) if weights.ndim == 0 else weights, np.float64, order="C")
