"""What the estimators share in reading their arguments."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state

from lbpcore._arguments import Array, float_type, real_array, with_plain_rows

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def draw_seed(random_state: Seed) -> int:
    generator = random_state if isinstance(random_state, np.random.Generator) else check_random_state(random_state)
    return int.from_bytes(generator.bytes(8), "little")


def sample_rows(estimator: BaseEstimator, X: ArrayLike) -> Array:
    """`X` as the core takes it. The core looks for NaN itself, and the estimator is not changed."""
    samples = check_array(X, ensure_all_finite=False, estimator=estimator)
    return with_plain_rows(samples, float_type(samples))


def given_start(init: str | ArrayLike, count_name: str, count: int, samples: Array) -> Array | None:
    """`init` in the samples' type, unless it is the name of a method."""
    if isinstance(init, str):
        return None
    start, shape = real_array("init", init), (count, samples.shape[1])
    if start.shape != shape:
        raise ValueError(f"init has shape {start.shape}, not ({count_name}, n_features) = {shape}")
    return with_plain_rows(start, samples.dtype)
