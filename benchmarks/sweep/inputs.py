"""Seeded inputs that look nothing like the faces that the kernels were tuned on."""

import numpy as np
from scipy.ndimage import uniform_filter

from benchmarks.data import Array, unit


def picture(shape: tuple[int, ...], dtype: str, seed: int = 0) -> Array:
    """Blurred noise, with whole grey levels."""
    noise = np.random.default_rng(seed).random(shape, np.float32)
    return np.asarray(np.rint(255 * uniform_filter(noise, 3, axes=(-2, -1))).astype(dtype))


def blobs(count: int, features: int, dtype: str, seed: int = 0) -> Array:
    """Fifty overlapping clouds, whose spread falls from feature to feature. No value is negative."""
    centres = np.random.default_rng(0).standard_normal((50, features), np.float32)
    rng = np.random.default_rng(seed + 1)
    rows = centres[rng.integers(50, size=count)] + rng.standard_normal((count, features), np.float32)
    return np.asarray(np.abs(8 + rows * np.linspace(1, 0.3, features, dtype=np.float32)).astype(dtype))


def planted(count: int, features: int, n_atoms: int, n_nonzero: int, dtype: str) -> tuple[Array, Array]:
    """Noisy sums of a few random atoms, and those atoms."""
    rng = np.random.default_rng(0)
    atoms = unit(rng.standard_normal((n_atoms, features), np.float32))
    signals = rng.standard_normal((count, features), np.float32) / np.float32(3 * features**0.5)
    for _ in range(n_nonzero):
        signals += rng.standard_normal((count, 1), np.float32) * atoms[rng.integers(n_atoms, size=count)]
    return signals.astype(dtype), unit(atoms.astype(dtype))


def described(*shape: int) -> str:
    return " x ".join(f"{size:,}" for size in shape)
