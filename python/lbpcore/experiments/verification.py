"""The LBP-Faces paper's experiments on LFW: Table 1 and Figure 4 on View 1, and Figure 6 on View 2, with ours."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, get_args

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA

from lbpcore._arguments import Array
from lbpcore._runtime import Progress, info, progress_callback
from lbpcore.experiments.lfw_faces import align_lfw
from lbpcore.faces import Detector
from lbpcore.io import lfw
from lbpcore.io.people import Pairs
from lbpcore.learning.kmeans import ClusterMetric
from lbpcore.metrics import verification
from lbpcore.verification.description import head_turns
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.lbp_faces import LBPFaces
from lbpcore.verification.training import Examples, examples_of_faces
from lbpcore.verification.verifier import score_pairs, template_cosines, unit_vectors

_STARTS = ("sample", "uniform", "cluster")
_CLUSTER_COUNTS = [2**power for power in range(1, 11)]
_EIGENFACES = 100
_POSES = 3
_ROC_POINTS = np.linspace(0, 1, 101)


class Scorer(NamedTuple):
    score: Callable[[Array], Array]
    """From pairs of images to their scores."""
    threshold: float | None = None
    """If the method sets its own. Otherwise it is the best on the training pairs."""


Method: TypeAlias = Callable[[Array, Pairs], Scorer]
"""From the images that it may learn from, and the training pairs among all images, to a scorer."""


@dataclass(frozen=True, eq=False)
class Protocol:
    faces: Array
    detected: Array
    view1: list[tuple[Pairs, Pairs]]
    """The training and the test pairs of each round."""
    view2: list[tuple[Pairs, Pairs]]
    cluster_all: bool
    seconds: float


def read_protocol(
    root: Path, detector: Detector, cluster_all: bool, cache: Path, n_threads: int | None, progress: Progress
) -> Protocol:
    started = time.perf_counter()
    lists = [lfw.read_pairs(root / name) for name in ("pairsDevTrain.txt", "pairsDevTest.txt", "pairs.txt")]
    folds = lists[2].folds
    if folds is None or folds.max() < 1:
        raise ValueError(f"{root / 'pairs.txt'} needs a header with at least two folds, such as '10 300'")
    images = {image for each in lists for image in each.images}
    for name in ("peopleDevTrain.txt", "peopleDevTest.txt") if cluster_all else ():
        lfw.image_paths(root, people := lfw.read_people(root / name))  # A wrong count fails here, and fills no memory.
        images |= set(lfw.images_of(people))
    places = {image: place for place, image in enumerate(sorted(images))}
    aligned = align_lfw(lfw.find_images(root, places), detector, cache, n_threads, progress)

    train, test, both = (
        Pairs(np.array([places[image] for image in each.images])[each.indices], each.same) for each in lists
    )
    view2 = [(_chosen(both, folds != fold), _chosen(both, folds == fold)) for fold in np.unique(folds)]
    return Protocol(aligned.faces, aligned.detected, [(train, test)], view2, cluster_all, time.perf_counter() - started)


def _chosen(pairs: Pairs, which: Array) -> Pairs:
    return Pairs(pairs.indices[which], pairs.same[which])


def _cosines(vectors: Array, pairs: Array) -> Array:
    """The mean over components, for vectors of shape (images, components, features)."""
    return np.asarray(template_cosines(*unit_vectors(vectors[pairs.T])).mean(axis=1))


def _lbp_faces(model: LBPFaces, histograms: Array, turns: Array, known: Array, pairs: Pairs) -> Scorer:
    among_known = np.searchsorted(known, pairs.indices)
    fitted = clone(model).fit_histograms(histograms[known], among_known, pairs.same, turns[known])
    templates = fitted.transform_histograms(histograms)
    return Scorer(partial(score_pairs, fitted.compare, templates), fitted.threshold_)


def _face_verifier(
    model: FaceVerifier, faces: Array, shared: dict[bytes, Examples], _known: Array, pairs: Pairs
) -> Scorer:
    """`shared` keeps each round's examples for the next model that trains on the same faces."""
    known = np.unique(pairs.indices)  # Never a test image, even where LBP-Faces clusters them.
    if known.tobytes() not in shared:
        shared[known.tobytes()] = examples_of_faces(faces[known], model.n_threads, None)
    fitted = clone(model).fit_examples(shared[known.tobytes()], np.searchsorted(known, pairs.indices), pairs.same)

    def score(some: Array) -> Array:
        return np.asarray(fitted.compare(*(fitted.transform(faces[side]) for side in some.T)))

    return Scorer(score, fitted.threshold_)


def _eigenfaces(thumbnails: Array, known: Array, _pairs: Pairs) -> Scorer:
    pca = PCA(min(_EIGENFACES, len(known) - 1), svd_solver="covariance_eigh").fit(thumbnails[known])
    coordinates = pca.transform(thumbnails)
    return Scorer(lambda pairs: -np.linalg.norm(np.subtract(*coordinates[pairs.T]), axis=1))


def _evaluate(method: Method, rounds: list[tuple[Pairs, Pairs]], everyone: Array | None) -> dict[str, Any]:
    """Each round fits everything anew, the threshold too, on its training pairs and their images, or `everyone`."""
    accuracies, areas, curves = [], [], []
    for train, test in rounds:
        score, threshold = method(np.unique(train.indices) if everyone is None else everyone, train)
        if threshold is None:
            seen = score(train.indices)
            threshold = verification(seen[train.same], seen[~train.same]).best_threshold
        unseen = score(test.indices)
        accuracies.append(float(np.mean((unseen >= threshold) == test.same)))
        result = verification(unseen[test.same], unseen[~test.same])
        areas.append(result.auc)
        curves.append(np.interp(_ROC_POINTS, *result.roc()[:2]))
    summary: dict[str, Any] = {"accuracy": float(np.mean(accuracies)), "auc": float(np.mean(areas))}
    if len(rounds) > 1:
        summary["standard_error"] = float(np.std(accuracies, ddof=1) / np.sqrt(len(rounds)))
        summary |= {"folds": accuracies, "roc": {"far": _ROC_POINTS.tolist(), "vr": np.mean(curves, axis=0).tolist()}}
    return summary


def run(protocol: Protocol, model: LBPFaces, progress: Progress) -> dict[str, Any]:
    """What results.json holds. `model` has the settings that the tables vary."""
    started = time.perf_counter()
    faces = protocol.faces
    histograms, turns = model.histograms(faces), head_turns(faces)

    def variant(described: Array = histograms, **changes: object) -> Method:
        return partial(_lbp_faces, clone(model).set_params(**changes), described, turns)

    relit = clone(model).set_params(illumination=True).histograms(faces)
    thumbnails = faces[:, 16:112, 16:112].reshape(-1, 32, 3, 32, 3).mean(axis=(2, 4), dtype=np.float32)
    ours = FaceVerifier(n_threads=model.n_threads)
    examples: dict[bytes, Examples] = {}
    methods: dict[str, Method] = {
        "label_free": partial(_face_verifier, clone(ours).set_params(learn_metric=False), faces, examples),
        "pair_trained": partial(_face_verifier, ours, faces, examples),
        "lbp_faces": variant(),
        "lbp_faces_unwhitened": variant(whiten=False),
        "lbp_faces_illumination": variant(relit),
        "lbp_faces_weighted": variant(learn_weights=True),
        "lbp_faces_poses": variant(n_poses=min(_POSES, model.n_clusters)),
        "lbp": lambda *_: Scorer(partial(_cosines, histograms)),
        "lbp_centred": lambda known, _: Scorer(partial(_cosines, histograms - histograms[known].mean(axis=0))),
        "eigenfaces": partial(_eigenfaces, thumbnails.reshape(len(faces), -1)),
    }
    everyone = np.arange(len(faces)) if protocol.cluster_all else None
    most = len(np.unique(protocol.view1[0][0].indices))
    metrics = get_args(ClusterMetric)
    view1: dict[tuple[str, ...], Method] = {
        **{("view1", name): method for name, method in methods.items()},
        **{("table1", init, metric): variant(init=init, metric=metric) for init in _STARTS for metric in metrics},
        **{
            ("figure4", metric, str(count)): variant(metric=metric, n_clusters=count)
            for metric in ("euclidean", "cosine")
            for count in _CLUSTER_COUNTS
            if count <= most
        },
    }
    jobs: Mapping[tuple[str, ...], Method] = view1 | {("view2", name): method for name, method in methods.items()}

    results: dict[str, Any] = {}
    report = progress_callback(progress, "Evaluating")
    for done, ((*parents, name), method) in enumerate(jobs.items(), 1):
        node = results
        for parent in parents:
            node = node.setdefault(parent, {})
        node[name] = _evaluate(method, protocol.view2 if parents[0] == "view2" else protocol.view1, everyone)
        if report:
            report(done, len(jobs))
    return results | {
        "images": len(faces),
        "undetected": int(np.count_nonzero(~protocol.detected)),
        "cluster_all": protocol.cluster_all,
        "settings": model.get_params(),
        "machine": info(),
        "seconds": {"aligning": protocol.seconds, "evaluating": time.perf_counter() - started},
    }
