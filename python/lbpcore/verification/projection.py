"""Learns the linear map from a face's features to its template."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.linalg import eigh

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._runtime import execution
from lbpcore.distances import nearest_neighbors
from lbpcore.storage.layout import Entry
from lbpcore.verification.verifier import unit_vectors

_CELL_COMPONENTS = 16
_DAMPING = 10.0  # Of the mean variance, added to each before whitening.
_PAIR_DAMPING = 0.4
_PAIRS_PER_FACE = 0.4
_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Projection:
    """The arrays of the core's `FaceProjection`. The large ones are float16, in memory as in a file."""

    layout: ClassVar = {
        "cell_weights": Entry(("reduced", "bins")),
        "weights": Entry(("entries", "reduced")),
        "offsets": Entry(("entries",)),
    }

    cell_weights: Array
    weights: Array
    offsets: Array

    @cached_property
    def native(self) -> tuple[Array, Array]:
        return self.cell_weights.astype(np.float32), np.column_stack([self.weights, self.offsets]).astype(np.float32)

    def apply(self, features: Array, n_threads: int | None) -> Array:
        return _core.project_features(features.reshape(len(features), -1), *self.native, execution(n_threads))


def learn_projection(
    features: Array, chosen: Array, genuine: Array, n_components: int, n_threads: int | None
) -> Projection:
    """From the `chosen` rows of features (faces, cells, bins). `genuine` pairs are places in `chosen`.

    PCA shrinks each cell and then the whole, which is whitened. What still differs within pairs is whitened again.
    """
    cell_weights, parts = [], []
    for cell in features.swapaxes(0, 1):
        rows = cell[chosen]
        directions = _principal(rows - rows.mean(axis=0), _CELL_COMPONENTS)[1].astype(np.float16)
        cell_weights.append(directions.T)
        parts.append(rows @ directions.astype(np.float32))
    reduced = np.hstack(parts)
    mean = reduced.mean(axis=0, dtype=np.float64)
    reduced -= mean.astype(np.float32)
    floor = _DAMPING * np.einsum("ij,ij->", reduced, reduced, dtype=np.float64) / reduced.size
    if floor < 1e-9:
        raise ValueError("the faces are all alike; training needs at least two different ones")
    variances, directions = _principal(reduced, n_components)
    weights = (directions / np.sqrt(variances + floor)).astype(np.float32)

    whitened = unit_vectors(reduced @ weights)
    wanted = round(_PAIRS_PER_FACE * len(chosen)) - len(genuine)
    pairs = np.concatenate([genuine, _likely_pairs(whitened, wanted, n_threads)])
    differences = np.subtract(*whitened[pairs.T], dtype=np.float64)
    spreads, axes = eigh(differences.T @ differences)
    # With few pairs, most directions were never seen to vary, and must not be trusted for it.
    damping = max(_PAIR_DAMPING, len(spreads) / len(pairs)) * spreads.mean() + 1e-12
    weights = weights @ (axes / np.sqrt(spreads + damping))
    stored = (weights.T / np.abs(weights).max()).astype(np.float16, order="C")
    return Projection(np.vstack(cell_weights), stored, (-stored.astype(np.float64) @ mean).astype(np.float32))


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
