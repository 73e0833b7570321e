"""The histogram network's input: root histograms in an 8x8 grid, with their bins in OpenCV's order."""

import math

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.pattern import Pattern

CELLS = 8
"""Along each side."""

BINS = 256

RING = Pattern.circular()
"""OpenCV's LBPH has these neighbours, in this order."""

_CODES = np.arange(BINS)


def _directions(pattern: Pattern) -> list[int]:
    """For each bit from the lowest, its neighbour's direction in eighths of a turn, counter-clockwise from east."""
    return [round(math.atan2(-dy, dx) / (math.pi / 4)) % 8 for dy, dx in pattern.offsets[::-1]]


def _bins_for(directions: list[int]) -> Array:
    """For each code in `RING`'s order, the code that has the same neighbours' bits in this order."""
    return np.asarray(sum((_CODES >> direction & 1) << bit for bit, direction in enumerate(directions)))


def root_grids(histograms: Array, pattern: Pattern) -> NDArray[np.float32]:
    """From shares of shape (count, 64, 256) to (count, 256, 8, 8). A usual entry is about 1."""
    roots = np.sqrt(BINS * histograms.take(_bins_for(_directions(pattern)), axis=2), dtype=np.float32)
    return np.asarray(roots.reshape(-1, CELLS, CELLS, BINS).transpose(0, 3, 1, 2))


def mirrored(grids: NDArray[np.float32]) -> NDArray[np.float32]:
    """The grids of the mirror images."""
    return grids[:, _bins_for([(4 - direction) % 8 for direction in range(8)]), :, ::-1]


def as_shares(histograms: Array) -> NDArray[np.float32]:
    """Cells that sum to 1, from any of `lbp_histograms`'s normalisations, of shape (count, cells, bins)."""
    values = histograms.astype(np.float32)
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any(axis=(1, 2)).all()):
        raise ValueError("histograms must be finite and not negative, and no face's may be all zeros")
    # Roots and histograms of norm 1 both have squares that sum to 1, but only the latter are multiples of their least.
    ratios = values / np.where(values > 0, values, np.inf).min(axis=2, keepdims=True)
    misfits = [np.abs(each - np.rint(each)).mean(axis=(1, 2)) for each in (ratios, ratios**2)]
    are_roots = (misfits[0] > 10 * misfits[1]) & (np.abs(np.square(values).sum(axis=2).max(axis=1) - 1) < 0.01)
    values[are_roots] **= 2
    return np.asarray(values / np.maximum(values.sum(axis=2, keepdims=True), 1e-30))


def agreement(grids: NDArray[np.float32], faces: NDArray[np.uint8]) -> float:
    """The correlation between the slope that each cell's histogram tells of, and that cell's slope in the faces."""
    pulls = (_CODES[:, None] >> np.arange(8) & 1) @ np.exp(1j * np.pi / 4 * np.arange(8))
    rebuilt = root_grids(lbp_histograms(faces, RING, n_threads=1), RING)
    told, shown = (np.einsum("nbyx,b->nyx", np.square(each), pulls).ravel() for each in (grids, rebuilt))
    return float(np.vdot(told, shown).real / (np.linalg.norm(told) * np.linalg.norm(shown) + 1e-9))
