"""Our own verifier: many LBP histograms, a learnt projection, and the cosine."""

import copy
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.utils.validation import check_is_fitted

from lbpcore import _core
from lbpcore._arguments import Array, real_number, whole_number
from lbpcore._runtime import Progress, execution
from lbpcore.faces.landmarks import Landmarker, bundled_landmarker
from lbpcore.io.people import Pairs, draw_pairs
from lbpcore.storage.layout import REAL, Entry
from lbpcore.storage.model_state import arrays_of, restore
from lbpcore.verification.calibration import Calibration
from lbpcore.verification.description import Description, native_descriptor, standard_description, standard_features
from lbpcore.verification.false_accepts import FalseAccepts
from lbpcore.verification.formats import from_format_1, state_in_bytes
from lbpcore.verification.projection import Projection
from lbpcore.verification.training import Examples, Training, examples_of_faces, examples_of_features
from lbpcore.verification.verifier import (
    Verifier,
    aligned_faces,
    checked_pairs,
    checked_templates,
    face_batch,
    template_cosines,
)

_IMPOSTORS = 3_000_000


class FaceVerifier(Verifier):
    """A small, fast verifier on LBP histograms. `FaceVerifier.pretrained()` is ready to use.

    It gets about one pair in sixteen wrong on LFW, where deep networks get fewer than one in a hundred. It is not fit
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
        None if there are too few people for that. `verify` asks for more than this before it says "same".
    """

    layout: ClassVar = {"threshold_": Entry(kinds=REAL, optional=True)}

    parts: ClassVar = {
        "landmarker_": Landmarker,
        "description_": Description,
        "projection_": Projection,
        "false_accepts_": FalseAccepts,
        "calibration_": Calibration,
    }
    migrated = staticmethod(from_format_1)
    false_accepts_: FalseAccepts | None
    calibration_: Calibration | None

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
        model: Self = _bundled(cls)
        return copy.copy(model)

    def fit(self, aligned: ArrayLike, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """Learn from faces that `lbpcore.faces.align` gave. It takes thousands to match the bundled model.

        `pairs` holds two indices into `aligned` for each pair, and `same` whether they show one person.
        """
        faces = face_batch(aligned)
        _labels(pairs, same, len(faces))  # Bad ones fail before the work.
        return self.fit_examples(examples_of_faces(faces, self.n_threads, self.progress), pairs, same)

    def fit_examples(self, examples: Examples, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """The second half of `fit`, so that fits with other settings can share the first."""
        return self._fit(examples, *_labels(pairs, same, len(examples.rows)))

    def fit_people(self, aligned: ArrayLike, people: ArrayLike, seed: int = 0) -> Self:
        """`fit` on pairs drawn from each face's person, or None. Far more impostors then set the false-accept rates."""
        faces, names = face_batch(aligned), np.asarray(people, dtype=object)
        if names.shape != faces.shape[:1]:
            raise ValueError(f"people (shape {names.shape}) must have an entry for each of the {len(faces)} faces")
        named = np.flatnonzero([name is not None for name in names])
        groups = np.full(len(names), -1)
        groups[named] = np.unique(names[named].astype(str), return_inverse=True)[1]
        drawn = draw_pairs(groups[named], len(names), seed, impostors=min(_IMPOSTORS, len(names) ** 2))
        return self._fit(
            examples_of_faces(faces, self.n_threads, self.progress), Pairs(named[drawn.indices], drawn.same), groups
        )

    def features(self, aligned: ArrayLike) -> NDArray[np.float32]:
        """What `fit` learns from, of shape (faces, cells, bins). It needs no fit."""
        return standard_features(face_batch(aligned), execution(self.n_threads, self.progress, "Describing"))

    def fit_features(self, features: Array, pairs: ArrayLike | None = None, same: ArrayLike | None = None) -> Self:
        """A quicker `fit` on what `features` gave. It has no faces to degrade, so it learns nothing of conditions."""
        return self.fit_examples(examples_of_features(features), pairs, same)

    def transform(self, aligned: ArrayLike) -> NDArray[np.float32]:
        """Templates of norm 1, of shape (..., n_components)."""
        check_is_fitted(self)
        faces, run = aligned_faces(aligned), execution(self.n_threads, self.progress, "Describing")
        descriptor = native_descriptor(self.landmarker_, self.description_)
        templates = _core.face_templates(face_batch(faces), descriptor, self.projection_.native, run)
        return templates.reshape(*faces.shape[:-2], templates.shape[1])

    def compare(self, first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
        """The cosine of templates, from -1 to 1."""
        check_is_fitted(self)
        return template_cosines(*checked_templates(first, second, len(self.projection_.offsets)))

    def false_accept_rate(self, score: float) -> float:
        """The share of strangers that score this much, among photos like those that the model was fitted on.

        Below the rates that were measured there, it is an extrapolation. Other photos can give far higher rates.
        """
        return self._false_accepts().rate(real_number("score", score))

    def threshold_at_far(self, far: float) -> float:
        """The reverse of `false_accept_rate`."""
        return self._false_accepts().threshold(real_number("far", far))

    def fingerprint(self) -> str:
        """Equal for two models that give the same templates, whatever their thresholds."""
        check_is_fitted(self)
        parts = self.landmarker_, self.description_, self.projection_
        arrays = (array for part in parts for array in arrays_of(part).values())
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

    def _recalibrate(self, aligned: ArrayLike, templates: Array, pairs: Pairs, far: float | None) -> None:
        if self.calibration_ is not None:
            self.calibration_ = self.calibration_.refitted(templates, face_batch(aligned), pairs, far)

    def _rule(self, far: float | None) -> tuple[_core.Calibration | None, float, float]:
        assert self.threshold_ is not None
        if self.calibration_ is None:
            return None, self.threshold_ if far is None else self.threshold_at_far(far), 0
        rate = self.calibration_.far.item() if far is None else real_number("far", far)
        return self.calibration_.native, self.threshold_, rate

    def _fit(self, examples: Examples, pairs: Pairs | None, groups: Array) -> Self:
        count = whole_number("n_components", self.n_components, least=1)
        trained = Training(examples, pairs, groups, count, self.learn_metric, self.n_threads).run(self.progress)
        self.landmarker_, self.description_ = bundled_landmarker(), standard_description()
        self.projection_, self.calibration_ = trained.projection, trained.calibration
        self.threshold_, self.false_accepts_ = None, None
        if len(trained.scores):
            self._set_threshold(trained.scores, trained.same)
        return self


def _labels(pairs: ArrayLike | None, same: ArrayLike | None, count: int) -> tuple[Pairs | None, Array]:
    """The pairs, and a group for each face. Faces that the pairs link share one."""
    if pairs is None and same is None:
        return None, np.zeros(count, int)
    labelled = checked_pairs(pairs, same, count)
    first, second = labelled.indices[labelled.same].T
    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return labelled, connected_components(links, directed=False)[1]


@cache
def _bundled(kind: type[Any]) -> Any:
    return restore(kind, *state_in_bytes((files("lbpcore") / "data" / "verifier.lbpface").read_bytes()))
