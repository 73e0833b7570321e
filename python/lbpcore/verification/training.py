"""Trains a `FaceVerifier`: its projection, and then its thresholds on people whom trial fits left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._runtime import Progress, execution, progress_callback
from lbpcore.io.people import Pairs
from lbpcore.verification.calibration import Calibration, Scored, Trials
from lbpcore.verification.copies import degraded_copies
from lbpcore.verification.description import standard_features
from lbpcore.verification.projection import CellReduction, Projection, Whitening
from lbpcore.verification.verifier import score_pairs, template_cosines

_PARTS = 3
_BLOCK = 256
_SAMPLE = 2600  # So many faces, and half as many copies, choose each cell's directions.
_MOST_PAIRS = 20_000  # Of each kind, from each part.
_LEAST_PAIRS = 30  # Of each kind in all, for a calibration.


class Degraded(NamedTuple):
    """What is kept of the faces' `Copies`."""

    rows: Array
    sessions: Array
    in_studio: Array
    conditions: Array
    """Of the faces, and then of their copies."""


class Examples(NamedTuple):
    """Faces, each reduced to one short row, as their features would not fit in memory."""

    cells: CellReduction
    rows: Array
    copies: Degraded | None


class Trained(NamedTuple):
    projection: Projection
    calibration: Calibration | None
    scores: Array
    """Of the pairs that lay within one part, by the fit that left it out. There may be none."""
    same: Array


def examples_of_faces(faces: Array, n_threads: int | None, progress: Progress) -> Examples:
    _check_count(faces)
    rng, run = np.random.default_rng(0), execution(n_threads)
    copies = degraded_copies(faces, rng)
    chosen = rng.permutation(len(faces))[:_SAMPLE]
    sample = np.concatenate([faces[chosen], copies.faces[chosen[::2]]])
    report, done = progress_callback(progress, "Describing"), 0

    def described(some: Array) -> Iterator[Array]:
        nonlocal done
        for block in _blocks(some):
            yield standard_features(block, run)
            done += len(block)
            if report:
                report(done, len(sample) + 2 * len(faces))

    cells = CellReduction.learn(np.concatenate([block.astype(np.float16) for block in described(sample)]))
    rows, copy_rows = (np.concatenate(list(map(cells.apply, described(each)))) for each in (faces, copies.faces))
    conditions = np.concatenate([_core.face_conditions(each) for each in (faces, copies.faces)])
    return Examples(cells, rows, Degraded(copy_rows, copies.sessions, copies.in_studio, conditions))


def examples_of_features(features: Array) -> Examples:
    _check_count(features)
    cells = CellReduction.learn(features[:: -(-len(features) // (2 * _SAMPLE))])
    return Examples(cells, np.concatenate(list(map(cells.apply, _blocks(features)))), None)


@dataclass(frozen=True, eq=False)
class Training:
    examples: Examples
    pairs: Pairs | None
    groups: Array
    """Faces that may show one person share a group. One whose person is not known has -1."""
    n_components: int
    learn_metric: bool
    n_threads: int | None

    def run(self, progress: Progress) -> Trained:
        parts, report = list(self._held_out()), progress_callback(progress, "Training")
        scores, same, trials = [np.empty(0)], [np.empty(0, bool)], []
        for done, (held, pairs) in enumerate(parts, 1):
            whitening = self._learn(~held)
            templates = self._templates(whitening)
            scores.append(score_pairs(template_cosines, templates, pairs.indices))
            same.append(pairs.same)
            if self.examples.copies:
                trials.append(self._trials(self._cohort(whitening, templates, ~held), templates, held, pairs))
            if report:
                report(done, len(parts) + 1)
        whitening, calibration = self._learn(everyone := np.ones(len(self.groups), bool)), None
        kinds = [Scored.joined(kind) for kind in zip(*trials, strict=True)]
        if kinds and min(len(kind.levels) for kind in kinds) >= _LEAST_PAIRS:
            calibration = self._cohort(whitening, self._templates(whitening), everyone).fitted(Trials(*kinds))
        if report:
            report(len(parts) + 1, len(parts) + 1)
        return Trained(whitening.after(self.examples.cells), calibration, np.concatenate(scores), np.concatenate(same))

    def _held_out(self) -> Iterator[tuple[Array, Pairs]]:
        """Each third of the groups, as a mask of faces, and the pairs within it. A model scores the faces that it was
        trained on too well. Nothing comes if the thirds would lack pairs of either kind."""
        if self.pairs is None:
            return
        shuffled = np.random.default_rng(0).permutation(self.groups.max() + 1)
        thirds = np.where(self.groups < 0, -1, shuffled[self.groups] % _PARTS)
        first, second = thirds[self.pairs.indices.T]
        if len(set(self.pairs.same[first == second])) == 2:
            for third in np.unique(first[first == second]):
                inside = (first == third) & (second == third)
                yield thirds == third, Pairs(self.pairs.indices[inside], self.pairs.same[inside])

    def _learn(self, used: Array) -> Whitening:
        _, rows, copies = self.examples
        genuine = self.pairs.indices[self.pairs.same] if self.pairs and self.learn_metric else np.empty((0, 2), int)
        among_used = (np.cumsum(used) - 1)[genuine[used[genuine].all(axis=1)]]
        copy_rows = copies.rows[used] if copies else None
        return Whitening.learn(rows[used], copy_rows, among_used, self.n_components, self.n_threads)

    def _templates(self, whitening: Whitening) -> Array:
        """Of the faces, and then of any copies."""
        _, rows, copies = self.examples
        return np.concatenate([whitening.templates(each) for each in ((rows, copies.rows) if copies else (rows,))])

    def _cohort(self, whitening: Whitening, templates: Array, used: Array) -> Calibration:
        """From the first face of each group and its copy, so that nobody has a centroid of their own."""
        _, firsts = np.unique(np.where(self.groups < 0, -1 - np.arange(len(used)), self.groups), return_index=True)
        chosen = firsts[used[firsts]]
        return Calibration.of_cohort(whitening.broad, templates[np.r_[chosen, chosen + len(used)]], self.n_threads)

    def _trials(self, calibration: Calibration, templates: Array, held: Array, pairs: Pairs) -> Trials:
        copies, rng = self.examples.copies, np.random.default_rng(0)
        assert copies is not None

        def scored(indices: Array, degraded: bool) -> Scored:
            some = indices[rng.permutation(len(indices))[:_MOST_PAIRS]]
            return calibration.scored(templates, copies.conditions, some + degraded * len(held))

        together = _within_sessions(np.flatnonzero(held), copies.sessions)
        together = together[np.not_equal(*self.groups[together.T])]
        in_studio = copies.in_studio[together[:, 0]]
        strangers, genuine = pairs.indices[~pairs.same], pairs.indices[pairs.same]
        return Trials(
            scored(strangers, False),
            scored(strangers, True),
            scored(together[~in_studio], True),
            scored(together[in_studio], True),
            scored(genuine, False),
            scored(genuine, True),
        )


def _within_sessions(faces: Array, sessions: Array) -> Array:
    """Every pair of these faces that share a session."""
    ordered = faces[np.argsort(sessions[faces], kind="stable")]
    members = np.split(ordered, np.flatnonzero(np.diff(sessions[ordered])) + 1)
    return np.concatenate([each[np.transpose(np.triu_indices(len(each), 1))] for each in members])


def _blocks(items: Array) -> list[Array]:
    return np.array_split(items, -(-len(items) // _BLOCK))


def _check_count(faces: Array) -> None:
    if len(faces) < 2:
        raise ValueError(f"training needs at least two faces, but there are {len(faces)}")
