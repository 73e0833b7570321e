"""LBP-Faces: a face described by its distances to typical eyes, noses and mouths."""

from typing import Any, ClassVar, Self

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
from lbpcore.verification.description import head_turns
from lbpcore.verification.verifier import (
    Verifier,
    aligned_faces,
    checked_pairs,
    checked_templates,
    face_batch,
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
    n_poses : int
        Divide the training faces by how far the head is turned, and the centroids among those poses. With `whiten`, a
        face's distances are then centred on those of the pose that it is most like.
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
        "poses_": Entry(("poses", 7, "clusters"), optional=True),
        "weights_": Entry((7,), kinds=REAL),
        "threshold_": Entry(kinds=REAL, optional=True),
    }

    means_: Array | None
    whitening_: Array | None
    poses_: Array | None
    """Each pose's mean distances, once they are centred and whitened."""

    @staticmethod
    def migrated(state: dict[str, Any]) -> dict[str, Any]:
        """Format 1 has no poses."""
        return {"poses_": None} | state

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
        n_poses: int = 1,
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
        self.n_poses = n_poses
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, aligned: ArrayLike, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """Learn the centroids from faces that `lbpcore.faces.align` gave.

        `pairs` holds two indices into `aligned` for each pair, and `same` whether they show one person. They set
        the threshold, and the weights if those are learned.
        """
        turns = None if self.n_poses == 1 else head_turns(face_batch(aligned))
        return self.fit_histograms(self.histograms(aligned), pairs, same, turns)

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

    def fit_histograms(
        self,
        histograms: Array,
        pairs: ArrayLike | None = None,
        same: ArrayLike | None = None,
        turns: Array | None = None,
    ) -> Self:
        """`fit` on what `histograms` gave, so that many fits can share that work.

        Several poses need `turns`, a number for each face that rises as its head turns to the right.
        """
        count = whole_number("n_clusters", self.n_clusters, least=1)
        if histograms.ndim != 3 or len(histograms) < count:
            faces = len(histograms) if histograms.ndim == 3 else 1
            raise ValueError(f"n_clusters={count} needs at least as many faces, but there are {faces}")
        labelled = None if pairs is None and same is None else checked_pairs(pairs, same, len(histograms))
        if self.learn_weights and labelled is None:
            raise ValueError("learn_weights needs pairs and same")

        poses = self._poses_of(turns, len(histograms), count)
        self.centroids_ = self._clustered(histograms, poses, count)
        distances = self._distances(histograms)
        self.means_, self.whitening_, self.poses_ = _whitening(distances, poses) if self.whiten else (None, None, None)
        self.weights_, self.threshold_ = np.full(len(COMPONENTS), 1 / len(COMPONENTS)), None
        if labelled:
            self._fit_pairs(self._templates(distances), labelled)
        return self

    def transform_histograms(self, histograms: Array) -> NDArray[np.float32]:
        """`transform` on what `histograms` gave."""
        check_is_fitted(self)
        templates = self._templates(self._distances(histograms.reshape(-1, *histograms.shape[-2:])))
        return templates.reshape(*histograms.shape[:-2], self._length)

    def _poses_of(self, turns: Array | None, n_faces: int, n_clusters: int) -> Array:
        """Each face's pose. The poses have equal shares of the faces."""
        if (count := whole_number("n_poses", self.n_poses, least=1, most=n_clusters)) == 1:
            return np.zeros(n_faces, int)
        if turns is None or np.shape(turns) != (n_faces,):
            raise ValueError(f"n_poses={count} needs turns, with a number for each of the {n_faces} faces")
        return np.asarray(np.argsort(np.argsort(turns)) * count // n_faces)

    def _clustered(self, histograms: Array, poses: Array, count: int) -> Array:
        # Each pose gets the share of the centroids that it has of the faces.
        counts = np.diff(np.cumsum([0, *np.bincount(poses)]) * count // len(poses))
        seeds = np.random.default_rng(draw_seed(self.random_state))
        clusterers = {
            pose: KMeans(int(share), self.metric, self.init, random_state=seeds, n_threads=self.n_threads)
            for pose, share in enumerate(counts)
            if share
        }
        report, centroids = progress_callback(self.progress, "Clustering"), []
        for component in histograms.swapaxes(0, 1):
            parts = [each.fit(component[poses == pose]).cluster_centers_ for pose, each in clusterers.items()]
            centroids.append(np.concatenate(parts))
            if report:
                report(len(centroids), len(COMPONENTS))
        return np.array(centroids)

    def _distances(self, histograms: Array) -> Array:
        parts = zip(histograms.swapaxes(0, 1), self.centroids_, strict=True)
        return np.stack([pairwise_distances(*part, self.metric, n_threads=self.n_threads) for part in parts], axis=1)

    def _templates(self, distances: Array) -> Array:
        vectors = distances
        if self.whitening_ is not None:
            vectors = ((distances - self.means_).swapaxes(0, 1) @ self.whitening_).swapaxes(0, 1)
        if self.poses_ is not None:
            gaps = [np.square(vectors - pose).sum(axis=(1, 2)) for pose in self.poses_]
            vectors = vectors - self.poses_[np.argmin(gaps, axis=0)]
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


def _whitening(distances: Array, poses: Array) -> tuple[Array, Array, Array | None]:
    """Each component's mean, the matrix that decorrelates what varies within a pose, and where several poses then lie.

    A face that is far from one centroid is far from most, so a few directions would otherwise decide every score.
    """
    means = distances.mean(axis=0, dtype=np.float64)
    by_pose = np.array([distances[poses == pose].mean(axis=0, dtype=np.float64) for pose in np.unique(poses)])
    centred = (distances - by_pose[poses]).swapaxes(0, 1)
    variances, directions = np.linalg.eigh(centred.swapaxes(1, 2) @ centred / len(distances))
    floor = _SHRINKAGE * variances.mean(axis=1, keepdims=True) + 1e-20
    matrices = directions / np.sqrt(variances + floor)[:, None]
    places = np.einsum("pck,ckj->pcj", by_pose - means, matrices).astype(np.float32) if len(by_pose) > 1 else None
    return means.astype(np.float32), matrices.astype(np.float32), places
