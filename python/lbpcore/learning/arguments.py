"""What the estimators share in reading their arguments."""

from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lbpcore import _core
from lbpcore._arguments import (
    Array,
    float_type,
    has_plain_rows,
    is_float_matrix,
    real_array,
    refuse_mask,
    with_plain_rows,
)
from lbpcore._dask import is_dask, stand_in
from lbpcore.learning.blocks import Blocks, empty_block

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def draw_seed(random_state: Seed) -> int:
    generator = random_state if isinstance(random_state, np.random.Generator) else check_random_state(random_state)
    return int.from_bytes(generator.bytes(8), "little")


class Samples:
    """`X`, not yet converted. The core looks for NaN itself, and the estimator is not changed."""

    def __init__(self, estimator: BaseEstimator, X: Any) -> None:
        checked = stand_in(X) if is_dask(X) else X
        if not (is_float_matrix(checked) and checked.size):
            refuse_mask("X", X)
            checked = check_array(checked, ensure_all_finite=False, estimator=estimator)
        self.given = X if is_dask(X) else checked
        self.count, self.features = checked.shape
        self.dtype = np.dtype(float_type(self.given))
        copied = not has_plain_rows(checked, self.dtype)
        self.shape = _core.SampleShape(self.count, self.features, self.dtype.itemsize, copied)

    def whole(self) -> Array:
        return with_plain_rows(self.given, self.dtype)

    def blocks(self, step: int) -> Blocks:
        return Blocks(self.given, partial(_plain_block, self.dtype), step)


def _plain_block(dtype: DTypeLike, rows: Array) -> Array:
    if has_plain_rows(rows, dtype):
        return rows
    block = empty_block(rows.shape, dtype)
    block[:] = rows
    return block


def new_samples(estimator: BaseEstimator, X: Any) -> Any:
    """`X`, once it is clear that it suits the fitted estimator. Plain rows skip scikit-learn's slow checks."""
    fitted = vars(estimator)
    if (
        is_float_matrix(X)
        and X.size
        and X.shape[1] == fitted.get("n_features_in_")
        and "feature_names_in_" not in fitted
    ):
        return X
    check_is_fitted(estimator)
    refuse_mask("X", X)
    return validate_data(estimator, X, reset=False, ensure_all_finite=False, skip_check_array=is_dask(X))


def given_start(init: str | ArrayLike, count_name: str, shape: tuple[int, int], dtype: DTypeLike) -> Array | None:
    """`init` in the samples' type, unless it is the name of a method."""
    if isinstance(init, str):
        return None
    start = real_array("init", init)
    if start.shape != shape:
        raise ValueError(f"init has shape {start.shape}, not ({count_name}, n_features) = {shape}")
    return with_plain_rows(start, dtype)


def draw_indices(among: int | Array, count: int, seed: int) -> Array:
    """Up to `count` distinct indices in rising order. They do not depend on how the samples are split."""
    size = among if isinstance(among, int) else len(among)
    return np.sort(np.random.default_rng(seed).choice(among, min(count, size), replace=False))
