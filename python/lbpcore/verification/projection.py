"""Learns the linear map from a face's features to its template."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.linalg import eigh

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._runtime import execution
from lbpcore.distances import nearest_neighbors
from lbpcore.storage.layout import Entry
from lbpcore.storage.model_state import NativePart, named_arrays
from lbpcore.verification.verifier import unit_vectors

_CELL_COMPONENTS = 16
_DAMPING = 20.0  # Of the mean variance, added to each before whitening.
_PAIR_DAMPING = 0.4
_PAIRS_PER_FACE = 0.4
_NEIGHBOURS = 5
_BROAD_DIRECTIONS = 16


@dataclass(frozen=True, eq=False)
class Projection(NativePart):
    """The arrays of the core's `FaceProjection`. The large ones are int8, in memory as in a file."""

    layout: ClassVar = {
        "cell_weights": Entry(("reduced", "bins"), kinds="fi"),
        "usual": Entry(("cells", "per cell")),
        "weights": Entry(("entries", "reduced"), kinds="fi"),
        "offsets": Entry(("entries",)),
    }

    cell_weights: Array
    usual: Array
    weights: Array
    offsets: Array

    @cached_property
    def native(self) -> _core.FaceProjection:
        return _core.FaceProjection(named_arrays("projection_", self))

    def apply(self, features: Array, n_threads: int | None) -> Array:
        return _core.project_features(features.reshape(len(features), -1), self.native, execution(n_threads))


class CellReduction(NamedTuple):
    """The first step of a projection: each cell's principal directions."""

    weights: Array
    """Of shape (cells, directions, bins)."""
    usual: Array

    @classmethod
    def learn(cls, features: Array) -> Self:
        """From features of shape (faces, cells, bins). Those of a cell beyond the photo's edge are 0."""
        count = min(_CELL_COMPONENTS, len(features) - 1)
        directions, means = [], []
        for cell in features.swapaxes(0, 1):
            rows, is_shown = cell.astype(np.float32), cell.any(axis=1)
            means.append(rows.sum(axis=0) / max(1, is_shown.sum()))
            directions.append(_principal((rows - means[-1]) * is_shown[:, None], count)[1].T)
        weights = _eight_bit(np.array(directions))
        return cls(weights, np.einsum("ckb,cb->ck", weights, means).astype(np.float32))

    def apply(self, features: Array) -> Array:
        """A row for each face, in which a cell that is usual or missing is 0."""
        cells = features.swapaxes(0, 1).astype(np.float32, copy=False)
        reduced = (cells @ self.weights.swapaxes(1, 2).astype(np.float32) - self.usual[:, None]) / 127
        return np.asarray((reduced * cells.any(axis=2, keepdims=True)).swapaxes(0, 1).reshape(len(features), -1))


class Whitening(NamedTuple):
    """The second step, from the rows that a `CellReduction` gives to templates."""

    mean: Array
    weights: Array
    broad: Array
    """Maps a template back to the face's first few principal components."""

    @classmethod
    def learn(cls, rows: Array, copies: Array | None, genuine: Array, count: int, n_threads: int | None) -> Self:
        """PCA, whitened with damping. What still differs within pairs, or from a face to its copy, is whitened again.

        `genuine` has two indices of rows for each pair of one person.
        """
        mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        centred = rows - mean
        floor = _DAMPING * np.einsum("ij,ij->", centred, centred, dtype=np.float64) / centred.size
        if floor < 1e-9:
            raise ValueError("the faces are all alike; training needs at least two different ones")
        variances, directions = _principal(centred, count)
        scales = np.sqrt(variances + floor)
        first = (directions / scales).astype(np.float32)

        whitened = centred @ first
        units = unit_vectors(whitened)
        wanted = round(_PAIRS_PER_FACE * len(rows)) - len(genuine)
        pairs = np.concatenate([genuine, _likely_pairs(units, wanted, n_threads)])
        within = _scatter(np.subtract(*units[pairs.T]))
        # With few pairs, most directions were never seen to vary, and must not be trusted for it.
        damping = max(_PAIR_DAMPING, len(within) / len(pairs)) * within.diagonal().mean() + 1e-12
        if copies is not None:
            within += _scatter((copies - rows) @ first / np.linalg.norm(whitened, axis=1).mean())
        spreads, axes = eigh(within)
        widths = np.sqrt(spreads + damping)
        # Half way to whitening, so that the first direction does not decide the broad likeness alone.
        broad = (scales / np.sqrt(np.sqrt(variances + 1e-6 * floor)))[:, None] * axes * widths
        largest = np.argsort(variances)[-_BROAD_DIRECTIONS:]
        return cls(mean, _eight_bit((first @ (axes / widths)).T), broad[largest].astype(np.float32))

    def templates(self, rows: Array) -> Array:
        return unit_vectors((rows - self.mean) @ self.weights.T.astype(np.float32))

    def after(self, cells: CellReduction) -> Projection:
        """Both steps together."""
        offsets = -self.weights.astype(np.float64) @ (cells.usual.ravel() + 127 * self.mean)
        cell_weights = cells.weights.reshape(-1, cells.weights.shape[2])
        return Projection(cell_weights, cells.usual, self.weights, offsets.astype(np.float32))


def _eight_bit(weights: Array) -> Array:
    return np.asarray(np.rint(weights * (127 / np.abs(weights).max())).astype(np.int8, order="C"))


def _scatter(differences: Array) -> Array:
    return np.asarray(differences.T @ differences / len(differences), np.float64)


def _principal(centred: Array, count: int) -> tuple[Array, Array]:
    """The largest variances, and their directions as columns."""
    count = min(count, len(centred) - 1, centred.shape[1])
    if len(centred) < centred.shape[1] // 2:
        _, sizes, directions = np.linalg.svd(centred, full_matrices=False)
        return sizes[:count] ** 2 / len(centred), directions[:count].T
    variances, directions = eigh(centred.T @ centred / len(centred), driver="evd")
    return variances[-count:], directions[:, -count:]


def _likely_pairs(directions: Array, count: int, n_threads: int | None) -> Array:
    """The closest pairs. Many show one person, so they teach what varies without any label."""
    if count <= 0:
        return np.empty((0, 2), np.int64)
    found = nearest_neighbors(directions, directions, min(_NEIGHBOURS + 1, len(directions)), n_threads=n_threads)
    pairs = np.column_stack([np.arange(len(directions)).repeat(found.indices.shape[1]), found.indices.ravel()])
    ordered = pairs[:, 0] < pairs[:, 1]
    return np.asarray(pairs[ordered][np.argsort(found.distances.ravel()[ordered], kind="stable")[:count]])
