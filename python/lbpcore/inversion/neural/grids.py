"""The histogram network's input: root histograms in an 8x8 grid, with their bins in OpenCV's order."""

import math

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore.descriptors.pattern import Pattern

CELLS = 8
"""Along each side."""

BINS = 256

RING = Pattern.circular()
"""OpenCV's LBPH has these neighbours, in this order."""

_CODES = np.arange(BINS)
# By logistic regression, on LFW's development-training people at several sizes and exposures.
_CIRCLE_WEIGHTS, _CIRCLE_BIAS = (1.55, -5.35, 13.8, -7.6, 1.6), -0.25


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


def circle_odds(shares: Array) -> Array:
    """For each face, the log odds that its codes are `RING`'s rather than the standard square's.

    In both, the odd bits are the diagonals. A circle interpolates those from the bits beside them, so one is seldom set
    while both of those are clear. How seldom depends on the ties, which the other measures stand for.
    """
    bits = _CODES[:, None] >> np.arange(8) & 1
    is_alone = (bits != np.roll(bits, 1, axis=1)) & (bits != np.roll(bits, -1, axis=1))
    kinds = [(is_alone & (bits == value))[:, parity::2].sum(axis=1) for value in (0, 1) for parity in (0, 1)]
    rates = shares.mean(axis=1) @ np.transpose([*kinds, _CODES == BINS - 1])
    return np.asarray(np.log(rates + 1e-4) @ _CIRCLE_WEIGHTS + _CIRCLE_BIAS)
