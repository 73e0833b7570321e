"""Our own verifier: many LBP histograms, a learnt projection, and the cosine."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import as_file, files
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.utils.validation import check_is_fitted

from lbpcore import _core
from lbpcore._arguments import Array, real_number, whole_number, with_plain_rows
from lbpcore._runtime import Progress, execution, progress_callback
from lbpcore.descriptors.pixels import eight_bits
from lbpcore.faces import SIDE
from lbpcore.io.people import Pairs, draw_pairs
from lbpcore.storage.layout import REAL, Entry
from lbpcore.storage.model_file import read_model_file
from lbpcore.storage.model_state import arrays_of, restore
from lbpcore.verification.description import Description, standard_description
from lbpcore.verification.false_accepts import FalseAccepts
from lbpcore.verification.projection import Projection, learn_projection
from lbpcore.verification.verifier import (
    Verifier,
    aligned_faces,
    checked_pairs,
    checked_templates,
    score_pairs,
    template_cosines,
)

_PARTS = 3
_IMPOSTORS = 3_000_000
_NO_PAIRS = np.empty((0, 2), np.int64)


class FaceVerifier(Verifier):
    """A small, fast verifier on LBP histograms. `FaceVerifier.pretrained()` is ready to use.

    It gets about one pair in eleven wrong on LFW, where deep networks get fewer than one in a hundred. It is not fit
    for access control, or for any decision about a person.

    Parameters
    ----------
    n_components : int
        The length of a template. It is less than the number of training faces.
    learn_metric : bool
        Learn what varies within a person from the training pairs. Otherwise they only set the threshold.
    n_threads : int, optional
    progress : callable or True, optional
        Called with (done, total), for faces and then for rounds of training. True shows a bar.

    Attributes
    ----------
    threshold_ : float or None
        The one with the fewest errors on the training pairs, each scored by a fit that left its people out. It is
        None if there are too few people for that.
    """

    layout: ClassVar = {"threshold_": Entry(kinds=REAL, optional=True)}

    parts: ClassVar = {"description_": Description, "projection_": Projection, "false_accepts_": FalseAccepts}
    false_accepts_: FalseAccepts | None

    def __init__(
        self,
        n_components: int = 384,
        *,
        learn_metric: bool = True,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_components = n_components
        self.learn_metric = learn_metric
        self.n_threads = n_threads
        self.progress = progress

    @classmethod
    def pretrained(cls) -> Self:
        """The bundled model, trained on LFW's development-training people."""
        return restore(cls, *_bundled())

    def fit(self, aligned: ArrayLike, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """Learn from faces that `lbpcore.faces.align` gave. It takes thousands to match the bundled model.

        `pairs` holds two indices into `aligned` for each pair, and `same` whether they show one person.
        """
        return self.fit_features(self.features(aligned), pairs, same)

    def fit_people(self, aligned: ArrayLike, people: ArrayLike, seed: int = 0) -> Self:
        """`fit` on pairs drawn from each face's person, or None. Far more impostors then set the false-accept rates."""
        features, names = self.features(aligned), np.asarray(people, dtype=object)
        if names.shape != features.shape[:1]:
            raise ValueError(f"people (shape {names.shape}) must have an entry for each of the {len(features)} faces")
        named = np.flatnonzero([name is not None for name in names])
        groups = np.full(len(names), -1)
        groups[named] = np.unique(names[named].astype(str), return_inverse=True)[1]
        drawn = draw_pairs(groups[named], len(names), seed, impostors=min(_IMPOSTORS, len(names) ** 2))
        return self._fit(features, Pairs(named[drawn.indices], drawn.same), groups)

    def features(self, aligned: ArrayLike) -> NDArray[np.float32]:
        """What `fit` learns from, of shape (faces, cells, bins). It needs no fit."""
        description = standard_description()
        rows = _core.face_features(
            _batch(aligned), description.native, execution(self.n_threads, self.progress, "Describing")
        )
        return rows.reshape(len(rows), len(description.cells), rows.shape[1] // len(description.cells))

    def fit_features(self, features: Array, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """`fit` on what `features` gave, so that many fits can share that work."""
        if pairs is None and same is None:
            return self._fit(features, None, np.zeros(len(features), int))
        labelled = checked_pairs(pairs, same, len(features))
        first, second = labelled.indices[labelled.same].T
        links = coo_array((np.ones(len(first)), (first, second)), shape=(len(features),) * 2)
        return self._fit(features, labelled, connected_components(links, directed=False)[1])

    def transform(self, aligned: ArrayLike) -> NDArray[np.float32]:
        """Templates of norm 1, of shape (..., n_components)."""
        check_is_fitted(self)
        faces, run = aligned_faces(aligned), execution(self.n_threads, self.progress, "Describing")
        templates = _core.face_templates(_batch(faces), self.description_.native, *self.projection_.native, run)
        return templates.reshape(*faces.shape[:-2], templates.shape[1])

    def compare(self, first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
        """The cosine of templates, from -1 to 1."""
        check_is_fitted(self)
        return template_cosines(*checked_templates(first, second, len(self.projection_.offsets)))

    def false_accept_rate(self, score: float) -> float:
        """The share of pairs of two people that score this much. Below those measured, it is an extrapolation."""
        return self._false_accepts().rate(real_number("score", score))

    def threshold_at_far(self, far: float) -> float:
        """The reverse of `false_accept_rate`."""
        if not 0 < real_number("far", far) < 1:
            raise ValueError(f"far={far} must be a fraction between 0 and 1")
        return self._false_accepts().threshold(far)

    def fingerprint(self) -> str:
        """Equal for two models that give the same templates, whatever their thresholds."""
        check_is_fitted(self)
        arrays = (array for part in (self.description_, self.projection_) for array in arrays_of(part).values())
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    def _false_accepts(self) -> FalseAccepts:
        check_is_fitted(self)
        if self.false_accepts_ is None:
            raise ValueError(
                "this model has no false-accept rates: fit it with pairs of enough people, or call calibrate"
            )
        return self.false_accepts_

    def _set_threshold(self, scores: Array, same: Array, far: float | None = None) -> None:
        super()._set_threshold(scores, same, far)
        self.false_accepts_ = FalseAccepts.of_impostors(scores[~same])

    def _fit(self, features: Array, pairs: Pairs | None, groups: Array) -> Self:
        """Faces that may show one person share a group."""
        count = whole_number("n_components", self.n_components, least=1)
        if len(features) < 2:
            raise ValueError(f"training needs at least two faces, but there are {len(features)}")
        genuine = pairs.indices[pairs.same] if pairs and self.learn_metric else _NO_PAIRS
        parts = list(_held_out(pairs, groups)) if pairs else []
        report, done = progress_callback(self.progress, "Training"), iter(range(1, len(parts) + 2))

        def learn(used: Array) -> Projection:
            places = (np.cumsum(used) - 1)[genuine[used[genuine].all(axis=1)]]
            projection = learn_projection(features, np.flatnonzero(used), places, count, self.n_threads)
            if report:
                report(next(done), len(parts) + 1)
            return projection

        trials = [(learn(~held), inside) for held, inside in parts]
        self.projection_ = learn(np.ones(len(features), bool))
        self.description_, self.threshold_, self.false_accepts_ = standard_description(), None, None
        if pairs and trials:
            scores = [self._trial_scores(each, features, pairs.indices[inside]) for each, inside in trials]
            self._set_threshold(np.concatenate(scores), np.concatenate([pairs.same[inside] for _, inside in trials]))
        return self

    def _trial_scores(self, projection: Projection, features: Array, pairs: Array) -> Array:
        used, places = np.unique(pairs, return_inverse=True)
        parts = (
            projection.apply(features[part], self.n_threads) for part in np.array_split(used, len(used) // 256 + 1)
        )
        return score_pairs(template_cosines, np.concatenate(list(parts)), places.reshape(pairs.shape))


def _held_out(pairs: Pairs, groups: Array) -> Iterator[tuple[Array, Array]]:
    """Each third of the groups, as a mask of faces and a mask of the pairs within it. A model scores the faces that it
    was trained on too well. Nothing comes if the thirds would lack pairs of either kind."""
    thirds = np.where(groups < 0, -1, np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _PARTS)
    first, second = thirds[pairs.indices.T]
    if len(set(pairs.same[first == second])) == 2:
        for third in np.unique(first[first == second]):
            yield thirds == third, (first == third) & (second == third)


def _batch(aligned: ArrayLike) -> NDArray[np.uint8]:
    faces = aligned_faces(aligned).reshape(-1, SIDE, SIDE)
    return with_plain_rows(eight_bits("aligned", faces) if faces.size else faces, np.uint8)


@cache
def _bundled() -> tuple[dict[str, Any], dict[str, Array]]:
    with as_file(files("lbpcore") / "data" / "verifier.safetensors") as path:
        _, values, arrays = read_model_file(path)
    for array in arrays.values():
        array.flags.writeable = False
    return values, arrays
