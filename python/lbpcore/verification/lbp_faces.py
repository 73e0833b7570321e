"""LBP-Faces: a face described by its distances to typical eyes, noses and mouths."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import gaussian_filter
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from lbpcore._arguments import Array, real_number, whole_number
from lbpcore._runtime import Progress, progress_callback
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.pixels import white_level
from lbpcore.distances import pairwise_distances
from lbpcore.faces import COMPONENTS, SIDE
from lbpcore.io.people import Pairs
from lbpcore.learning.arguments import Seed, draw_seed
from lbpcore.learning.kmeans import ClusterMetric, KMeans, Seeding
from lbpcore.storage.layout import REAL, Entry
from lbpcore.verification.verifier import (
    Verifier,
    aligned_faces,
    checked_pairs,
    checked_templates,
    score_pairs,
    template_cosines,
    unit_vectors,
)

_RING = Pattern.circular(8, 4)
_GAMMA = 0.2
_SURROUND = 8.0  # Of the Gaussian that illumination normalisation subtracts, in pixels.
_SHRINKAGE = 0.05  # Of the mean variance, added to each variance before whitening.
_BLOCK = 256


class LBPFaces(Verifier):
    """The verifier of Wang, Lin and Hung, "Face Verification using LBP Feature and Clustering".

    Each of a face's seven components gets a 256-bin LBP histogram. k-means finds typical histograms for each
    component, and a face's template is its distances to them. Two faces are compared component by component.

    Parameters
    ----------
    n_clusters : int
        Centroids for each component. Training needs at least as many faces.
    metric, init, random_state, n_threads
        As in `KMeans`.
    smoothing : float
        The sigma of a Gaussian blur before coding, in pixels.
    illumination : bool
        Normalise the lighting first, by gamma correction and a difference of Gaussians.
    whiten : bool
        Centre and decorrelate each component's distances over the training faces. The paper does not.
    learn_weights : bool
        Weigh the components by logistic regression on the training pairs.
    progress : callable or True, optional
        Called with (components done, 7). True shows a bar.

    Attributes
    ----------
    centroids_ : array of shape (7, n_clusters, 256)
    weights_ : array of shape (7,)
    threshold_ : float or None
        The one with the fewest errors on the training pairs, if there were any.
    """

    layout: ClassVar = {
        "centroids_": Entry((7, "clusters", 256)),
        "means_": Entry((7, "clusters"), optional=True),
        "whitening_": Entry((7, "clusters", "clusters"), optional=True),
        "weights_": Entry((7,), kinds=REAL),
        "threshold_": Entry(kinds=REAL, optional=True),
    }

    means_: Array | None
    whitening_: Array | None

    def __init__(
        self,
        n_clusters: int = 200,
        metric: ClusterMetric = "cosine",
        init: Seeding = "cluster",
        random_state: Seed = None,
        *,
        smoothing: float = 1.0,
        illumination: bool = False,
        whiten: bool = True,
        learn_weights: bool = False,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.random_state = random_state
        self.smoothing = smoothing
        self.illumination = illumination
        self.whiten = whiten
        self.learn_weights = learn_weights
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, aligned: ArrayLike, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """Learn the centroids from faces that `lbpcore.faces.align` gave.

        `pairs` holds two indices into `aligned` for each pair, and `same` whether they show one person. They set
        the threshold, and the weights if those are learned.
        """
        return self.fit_histograms(self.histograms(aligned), pairs, same)

    def transform(self, aligned: ArrayLike) -> NDArray[np.float32]:
        """Templates of shape (..., 7 * n_clusters)."""
        return self.transform_histograms(self.histograms(aligned))

    def compare(self, first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
        """The weighted mean of the components' cosines, from -1 to 1."""
        check_is_fitted(self)
        return np.asarray(self._cosines(*checked_templates(first, second, self._length)) @ self.weights_)

    def histograms(self, aligned: ArrayLike) -> NDArray[np.float32]:
        """Each component's root histogram, of shape (..., 7, 256). It needs no fit."""
        faces = aligned_faces(aligned)
        if not 0 <= real_number("smoothing", self.smoothing) < _SURROUND:
            raise ValueError(f"smoothing={self.smoothing} must be at least 0 and below {_SURROUND:g}")
        batch = faces.reshape(-1, SIDE, SIDE)
        scale = np.float32(1 / white_level("aligned", batch)) if self.illumination and batch.size else None
        parts = []
        for block in np.array_split(batch, len(batch) // _BLOCK + 1):
            if scale is None:
                filtered = _blur(block, self.smoothing)
            else:
                levels = (block * scale) ** np.float32(_GAMMA)
                filtered = _blur(levels, self.smoothing) - _blur(levels, _SURROUND)
            parts.append(
                lbp_histograms(
                    filtered, _RING, regions=list(COMPONENTS.values()), normalize="sqrt", n_threads=self.n_threads
                )
            )
        return np.concatenate(parts).reshape(*faces.shape[:-2], len(COMPONENTS), _RING.n_bins)

    def fit_histograms(self, histograms: Array, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """`fit` on what `histograms` gave, so that many fits can share that work."""
        count = whole_number("n_clusters", self.n_clusters, least=1)
        if histograms.ndim != 3 or len(histograms) < count:
            faces = len(histograms) if histograms.ndim == 3 else 1
            raise ValueError(f"n_clusters={count} needs at least as many faces, but there are {faces}")
        labelled = None if pairs is None and same is None else checked_pairs(pairs, same, len(histograms))
        if self.learn_weights and labelled is None:
            raise ValueError("learn_weights needs pairs and same")

        seeds = np.random.default_rng(draw_seed(self.random_state))
        clusterer = KMeans(count, self.metric, self.init, random_state=seeds, n_threads=self.n_threads)
        report, centroids = progress_callback(self.progress, "Clustering"), []
        for component in histograms.swapaxes(0, 1):
            centroids.append(clusterer.fit(component).cluster_centers_)
            if report:
                report(len(centroids), len(COMPONENTS))

        self.centroids_ = np.array(centroids)
        distances = self._distances(histograms)
        self.means_, self.whitening_ = _whitening(distances) if self.whiten else (None, None)
        self.weights_, self.threshold_ = np.full(len(COMPONENTS), 1 / len(COMPONENTS)), None
        if labelled:
            self._fit_pairs(self._templates(distances), labelled)
        return self

    def transform_histograms(self, histograms: Array) -> NDArray[np.float32]:
        """`transform` on what `histograms` gave."""
        check_is_fitted(self)
        templates = self._templates(self._distances(histograms.reshape(-1, *histograms.shape[-2:])))
        return templates.reshape(*histograms.shape[:-2], self._length)

    def _distances(self, histograms: Array) -> Array:
        parts = zip(histograms.swapaxes(0, 1), self.centroids_, strict=True)
        return np.stack([pairwise_distances(*part, self.metric, n_threads=self.n_threads) for part in parts], axis=1)

    def _templates(self, distances: Array) -> Array:
        vectors = distances
        if self.whitening_ is not None:
            vectors = ((distances - self.means_).swapaxes(0, 1) @ self.whitening_).swapaxes(0, 1)
        return unit_vectors(vectors).reshape(len(vectors), self._length)

    @property
    def _length(self) -> int:
        return int(self.centroids_[..., 0].size)

    def _cosines(self, first: Array, second: Array) -> Array:
        by_component = (each.reshape(*each.shape[:-1], *self.centroids_.shape[:2]) for each in (first, second))
        return template_cosines(*by_component)

    def _fit_pairs(self, templates: Array, pairs: Pairs) -> None:
        if self.learn_weights:
            slopes = LogisticRegression().fit(self._cosines(*templates[pairs.indices.T]), pairs.same).coef_[0]
            self.weights_ = slopes / np.abs(slopes).sum()
        self._set_threshold(score_pairs(self.compare, templates, pairs.indices), pairs.same)


def _blur(faces: Array, sigma: float) -> Array:
    return np.asarray(
        gaussian_filter(faces.astype(np.float32, copy=False), sigma, mode="nearest", truncate=3, axes=(1, 2))
    )


def _whitening(distances: Array) -> tuple[Array, Array]:
    """Each component's mean, and the matrix that decorrelates what is left.

    A face that is far from one centroid is far from most, so a few directions would otherwise decide every score.
    """
    means = distances.mean(axis=0, dtype=np.float64)
    centred = (distances - means).swapaxes(0, 1)
    variances, directions = np.linalg.eigh(centred.swapaxes(1, 2) @ centred / len(distances))
    floor = _SHRINKAGE * variances.mean(axis=1, keepdims=True) + 1e-20
    return means.astype(np.float32), (directions / np.sqrt(variances + floor)[:, None]).astype(np.float32)
