"""Groups faces by person, with no labels."""

import copy
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.utils.validation import check_is_fitted

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._parallel import PHOTOS_PER_PROCESS, map_parallel
from lbpcore._runtime import Progress
from lbpcore.faces import Detector, Face
from lbpcore.faces.alignment import align_all
from lbpcore.images.reading import Photo
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.false_accepts import level_of
from lbpcore.verification.linkage import average_linkage
from lbpcore.verification.strangers import Strangers, sample_of
from lbpcore.verification.verifier import score_pairs

_SAMPLED_PAIRS = 24
_STRAYS = 1.0  # A face may expect so many other groups to reach the least score of a merge.
_FOUNDING_STRAYS = 0.05  # The same for the best merge of a group.
_LEAST_GROUPS = 5
_MOST_SLACK = 0.07
_TOGETHER_SHARE = 1 / 3  # Two clusters are two people if more than this share of the smaller's photos show both.


class Described(NamedTuple):
    """A row for each face of some photos."""

    templates: Array
    conditions: Array
    photos: Array


def group_faces(
    photos: Iterable[Photo],
    *,
    verifier: FaceVerifier | None = None,
    detector: Detector | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> list[list[tuple[Face, int]]]:
    """For each photo, its faces, the most prominent first, each with the number of its group.

    Groups are numbered from 0, the largest first. A face that is too poor to judge has a group of its own.

    Parameters
    ----------
    photos : iterable of paths, files' contents, Pillow images or arrays
    verifier : FaceVerifier, optional
        The bundled one by default.
    detector : Detector, optional
    n_threads : int, optional
    progress : callable or True, optional
        Called with (photos done, all photos). True shows a bar.
    """
    if isinstance(photos, str | bytes) or not isinstance(photos, Iterable):
        raise TypeError(f"photos must be a list of photos, not one {type(photos).__name__}")
    model, items = checked_for_grouping(verifier), list(photos)
    work = partial(align_all, detector=detector, n_threads=n_threads if len(items) == 1 else 1, purpose="group")
    # A detector of the user's own may have state that another process would not see.
    found = map_parallel(work, items, n_threads, progress, "Searching", PHOTOS_PER_PROCESS if detector is None else 0)
    groups = group_aligned([aligned for _, aligned in found], model, n_threads)
    return [list(zip(faces, numbers, strict=True)) for (faces, _), numbers in zip(found, groups, strict=True)]


def checked_for_grouping(verifier: FaceVerifier | None) -> FaceVerifier:
    if not isinstance(verifier, FaceVerifier | None):
        raise TypeError(f"verifier must be a FaceVerifier, not {type(verifier).__name__}")
    check_is_fitted(model := verifier or FaceVerifier.pretrained())
    if model.threshold_ is None:
        raise ValueError("this model has no threshold: fit it with pairs of enough people, or call calibrate")
    return model


def group_aligned(aligned: Sequence[Array], verifier: FaceVerifier, n_threads: int | None) -> list[list[int]]:
    """The same, from a batch of aligned faces for each photo."""
    counts = list(map(len, aligned))
    if not any(counts):
        return [[] for _ in aligned]
    faces, model = np.concatenate(aligned), copy.copy(verifier).set_params(n_threads=n_threads)
    described = Described(model.transform(faces), _core.face_conditions(faces), np.repeat(range(len(counts)), counts))
    numbers = iter(group_described(described, model).tolist())
    return [list(islice(numbers, count)) for count in counts]


def group_described(faces: Described, verifier: FaceVerifier) -> Array:
    """Average linkage, in which two clusters merge only if their pairs would on average be called the same.

    The groups that this gives show how high this collection's strangers score, and merges below that are undone. So
    are all those of a group that has no clear one, as among many passers-by some are alike by chance.
    """
    assert verifier.threshold_ is not None
    usable = np.flatnonzero(faces.conditions[:, : _core.FLAWS].max(axis=1) < 1)
    judge = partial(_may_merge, Described(*(column[usable] for column in faces)), verifier)
    merges = list(average_linkage(faces.templates[usable], verifier.threshold_, judge, verifier.n_threads))
    links, scores = (
        usable[np.array([merge[:2] for merge in merges], int).reshape(-1, 2)],
        np.array([merge[2] for merge in merges]),
    )
    groups = _numbered(links, len(faces.photos))
    if (count := len(np.unique(groups[usable]))) >= _LEAST_GROUPS:
        some = usable[sample_of(len(usable))]
        strangers = Strangers.among(faces.templates[some], groups[some])
        likely = scores >= strangers.threshold(_STRAYS / count)
        owners = _numbered(links[likely], len(groups))[links[:, 0]]
        founded = owners[scores >= strangers.threshold(_FOUNDING_STRAYS / count)]
        groups = _numbered(links[likely & np.isin(owners, founded)], len(groups))
    return groups


def _may_merge(faces: Described, verifier: FaceVerifier, candidates: list[tuple[Array, Array]]) -> Array:
    def are_apart(first: Array, second: Array) -> bool:
        together = np.intersect1d(faces.photos[first], faces.photos[second])
        return len(together) <= _TOGETHER_SHARE * min(len(first), len(second))

    allowed = np.array([are_apart(*each) for each in candidates])
    if (calibration := verifier.calibration_) is None:
        return allowed
    samples = [_some_pairs(*each) for each in candidates]
    used, pairs = np.unique(np.concatenate(samples), return_inverse=True)
    templates, pairs = faces.templates[used], pairs.reshape(-1, 2)
    needed = calibration.thresholds(templates, faces.conditions[used], pairs, calibration.far.item())
    margins = level_of(score_pairs(verifier.compare, templates, pairs)) - level_of(needed)
    sizes = np.array(list(map(len, samples)))
    # Strangers' mean score varies with the norms of the clusters' means, so varied clusters need less than one pair.
    norms = np.array([[np.linalg.norm(faces.templates[each].mean(axis=0)) for each in both] for both in candidates])
    slack = _MOST_SLACK * (1 - norms.prod(axis=1))
    return np.asarray(allowed & (np.add.reduceat(margins, np.cumsum(sizes) - sizes) / sizes >= -slack))


def _some_pairs(first: Array, second: Array) -> Array:
    count = len(first) * len(second)
    chosen = (
        np.arange(count) if count <= _SAMPLED_PAIRS else np.random.default_rng(0).integers(count, size=_SAMPLED_PAIRS)
    )
    return np.column_stack([first[chosen // len(second)], second[chosen % len(second)]])


def _numbered(links: Array, count: int) -> Array:
    """The connected components, the largest first."""
    labels = connected_components(coo_array((np.ones(len(links)), tuple(links.T)), (count, count)), directed=False)[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])
