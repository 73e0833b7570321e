"""The rule by which a gallery names a face."""

from functools import cached_property

import numpy as np

from lbpcore._arguments import Array
from lbpcore.distances import nearest_neighbors
from lbpcore.verification.enrolments import Enrolments
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.false_accepts import level_of
from lbpcore.verification.strangers import HIGHEST_THRESHOLD, Strangers, sample_of

_STUDIO_MEAN = 0.15  # Strangers' usual score in a studio, for a model that cannot tell one.
_PAIR_SHARE = 0.1  # Of the gallery's rate, for the verdict on a face and its best template.
_RIVALS, _RIVAL_MARGIN = 3, 0.14
_NEIGHBOURS = 32  # Rivals are looked for among so many of a template's nearest.


class Naming:
    """For one state of a gallery's rows."""

    def __init__(self, verifier: FaceVerifier, rows: Enrolments) -> None:
        self._verifier, self.rows = verifier, rows

    def threshold(self, far: float) -> float:
        """Each template gets an equal share of `far`, by the model's strangers and by the gallery's own people."""
        share = far / max(1, len(self.rows.ids))
        return max(self._verifier.threshold_at_far(share), self._strangers.threshold(share))

    def best_rows(self, queries: Array, far: float) -> tuple[Array, Array, Array]:
        """For each query, its best template, their score, and whether that names it."""
        best = self._nearest(queries, 1)[:, 0]
        scores = self._verifier.compare(queries, self.rows.templates[best])
        named = scores >= self.threshold(far)
        if named.any():
            needed = self._above_rivals(best[named])
            if calibration := self._verifier.calibration_:
                both = np.concatenate([queries[named], self.rows.templates[best[named]]])
                pairs = np.arange(len(both)).reshape(2, -1).T
                needed = np.maximum(needed, calibration.thresholds(both, None, pairs, _PAIR_SHARE * far))
            named[named] = scores[named] >= np.minimum(needed, HIGHEST_THRESHOLD)
        return best, scores, named

    @cached_property
    def _strangers(self) -> Strangers:
        some = sample_of(len(self.rows.ids))
        assumed_mean = None if self._verifier.calibration_ else _STUDIO_MEAN
        return Strangers.among(self.rows.templates[some], self.rows.names[some], assumed_mean)

    def _above_rivals(self, rows: Array) -> Array:
        """A match must stand clear of the template's best scores with other people. This guards a few people from one
        studio among many others, whom the whole gallery's scores would not show."""
        distinct, inverse = np.unique(rows, return_inverse=True)
        templates, names = self.rows.templates, self.rows.names
        near = self._nearest(templates[distinct], min(_NEIGHBOURS, len(templates)))
        levels = level_of(self._verifier.compare(templates[distinct, None], templates[near]))
        rivals = np.sort(np.where(names[near] != names[distinct, None], levels, -np.inf))[:, -_RIVALS:]
        return np.asarray(np.tanh(rivals.mean(axis=1) + _RIVAL_MARGIN)[inverse])

    def _nearest(self, queries: Array, count: int) -> Array:
        """Templates have norm 1, so the nearest have the highest cosines."""
        return nearest_neighbors(queries, self.rows.templates, count, n_threads=self._verifier.n_threads).indices
