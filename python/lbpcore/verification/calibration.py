"""Learns how high strangers score under each pair of photos' conditions. lbpcore/verdict.hpp has the rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.optimize import lsq_linear

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore.io.people import Pairs
from lbpcore.learning.kmeans import KMeans
from lbpcore.storage.layout import Entry
from lbpcore.storage.model_state import NativePart, named_arrays
from lbpcore.verification.false_accepts import FalseAccepts, level_of
from lbpcore.verification.verifier import score_pairs, template_cosines, unit_vectors

_CUES = 8
_BACKDROP_CUE = 2
_FAR = 0.01
_MISSED = 0.04  # The share of pairs of one person that may be called different.
_EXPECTILE = 0.99
_FACES_PER_TYPE, _MOST_TYPES = 64, 128  # No member of the cohort is one face's template.
# The people of a real studio are more alike than those of an invented one. This was chosen on the London Set.
_STUDIO_MARGIN = 0.11


class Scored(NamedTuple):
    """Some pairs of faces."""

    levels: Array
    """artanh(score)."""
    cues: Array

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def margins(self, weights: Array) -> Array:
        return np.asarray(self.levels - self.cues @ weights)


class Trials(NamedTuple):
    """Pairs of people whom the model that scored them had not seen."""

    strangers: Scored
    strangers_degraded_apart: Scored
    strangers_of_one_camera: Scored
    strangers_of_one_studio: Scored
    one_person: Scored
    one_person_degraded: Scored


@dataclass(frozen=True, eq=False)
class Calibration(NativePart):
    """The arrays of the core's `Calibration`, and the false-accept rate that a verdict keeps to by default."""

    layout: ClassVar = {
        "broad": Entry(("looks", "entries")),
        "cohort": Entry(("cohort", "entries")),
        "weights": Entry((_CUES,)),
        "levels": Entry(("margins",)),
        "log_rates": Entry(("margins",)),
        "low_margin": Entry((1,)),
        "low_score": Entry((1,)),
        "far": Entry((1,)),
    }
    optional: ClassVar = True

    broad: Array
    cohort: Array
    weights: Array
    levels: Array
    log_rates: Array
    low_margin: Array
    low_score: Array
    far: Array

    @cached_property
    def native(self) -> _core.Calibration:
        return _core.Calibration(named_arrays("calibration_", self))

    @classmethod
    def of_cohort(cls, broad: Array, templates: Array, n_threads: int | None) -> Self:
        """One that can give cues, but is not fitted yet. The cohort is the centroids of these templates."""
        count = int(np.clip(len(templates) // _FACES_PER_TYPE, 1, _MOST_TYPES))
        centroids = KMeans(count, "cosine", random_state=0, n_threads=n_threads).fit(templates).cluster_centers_
        curve, limit = np.zeros(2), np.zeros(1)
        return cls(broad, unit_vectors(centroids), np.zeros(_CUES), curve, curve, limit, limit, np.array([_FAR]))

    def scored(self, templates: Array, conditions: Array, pairs: Array) -> Scored:
        scores = score_pairs(template_cosines, templates, pairs)
        return Scored(level_of(scores), self._cues(templates, conditions, pairs))

    def thresholds(self, templates: Array, conditions: Array | None, pairs: Array, rate: float) -> Array:
        """The score that each pair needs. Without conditions, it is what the templates alone can tell."""
        return np.asarray(self.native.thresholds(self._cues(templates, conditions, pairs), rate))

    def fitted(self, trials: Trials) -> Self:
        """The weights follow the highest-scoring strangers, and the rates the kind of strangers that remains worst."""
        kinds = trials[:4]
        weights = _upper_bound(kinds)
        worst = max((kind.margins(weights) for kind in kinds), key=lambda margins: np.quantile(margins, 1 - _FAR))
        weights[_BACKDROP_CUE] += _STUDIO_MARGIN
        low_score = np.tanh(np.quantile(trials.one_person_degraded.levels, [_MISSED]))
        return replace(self, weights=weights, low_score=low_score)._with_rates(worst, trials.one_person)

    def refitted(self, templates: Array, faces: Array, pairs: Pairs, far: float | None) -> Self:
        """With the rates of these pairs."""
        scored = self.scored(templates, _core.face_conditions(faces), pairs.indices)
        one_person = Scored(scored.levels[pairs.same], scored.cues[pairs.same])
        return replace(
            self._with_rates(scored.margins(self.weights)[~pairs.same], one_person),
            low_score=np.tanh(np.quantile(one_person.levels, [_MISSED])),
            far=np.array([_FAR if far is None else np.clip(far, 1e-9, 1 - 1e-6)]),
        )

    def _cues(self, templates: Array, conditions: Array | None, pairs: Array) -> Array:
        return self.native.cues(templates, conditions, np.ascontiguousarray(pairs, np.int64))

    def _with_rates(self, strangers: Array, one_person: Scored) -> Self:
        curve = FalseAccepts.of_levels(strangers)
        low_margin = np.quantile(one_person.margins(self.weights * (np.arange(_CUES) != _BACKDROP_CUE)), [_MISSED])
        return replace(self, levels=curve.levels, log_rates=curve.log_rates, low_margin=low_margin)


def _upper_bound(kinds: Sequence[Scored]) -> Array:
    """Expectile regression of the levels on the cues, in which each kind counts alike and no cue lowers the bound."""
    pairs = Scored.joined(kinds)
    shares = np.concatenate([np.full(len(kind.levels), 1 / len(kind.levels)) for kind in kinds])
    weights, least = np.zeros(_CUES), np.array([-np.inf, *np.zeros(_CUES - 1)])
    for _ in range(15):
        roots = np.sqrt(shares * np.where(pairs.margins(weights) > 0, _EXPECTILE, 1 - _EXPECTILE))
        weights = lsq_linear(pairs.cues * roots[:, None], pairs.levels * roots, (least, np.inf), "bvls").x
    return weights
