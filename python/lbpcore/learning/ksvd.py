"""Dictionary learning by K-SVD."""

from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from lbpcore import _core
from lbpcore._arguments import (
    choice,
    real_number,
    whole_number,
)
from lbpcore._runtime import Progress, execution
from lbpcore.learning.arguments import Seed, draw_seed, given_start, sample_rows
from lbpcore.learning.pursuit import Selection, decode, omp, pursuit_options

Update: TypeAlias = Literal["approximate", "exact"]
Init: TypeAlias = Literal["residuals", "samples"]


class KSVD(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learn a dictionary in which each sample is close to a sum of a few atoms.

    Parameters
    ----------
    n_atoms : int
    n_nonzero : int or None
        The most atoms for one sample. It may be None if `max_error` is given.
    max_iter : int
    update : {"approximate", "exact"}
        Refit each atom by one power step, or by the full rank-1 decomposition.
    init : {"residuals", "samples"} or array of shape (n_atoms, n_features)
        The first atoms. "samples" draws them at random. "residuals" keeps a quarter of those, and turns the
        rest into what that quarter leaves of them, which converges sooner.
    random_state : int, RandomState or Generator, optional
    max_error, selection
        As in `omp`, for both `fit` and `transform`.
    tol : float
        Stop once an iteration changes the error by less than this fraction. 0 never stops early.
    momentum : bool
        Extrapolate the atoms between iterations, and discard an iteration if that raises the error.
        False gives the textbook algorithm. It is not used with `max_error`.
    n_threads : int, optional
        All available cores by default. The result does not depend on it.
    progress : callable or True, optional
        Called with (iterations done, max_iter). True shows a bar.

    Attributes
    ----------
    components_ : array of shape (n_atoms, n_features)
        Atoms of norm 1.
    errors_ : array of shape (n_iter_,)
        The RMSE over all entries of the samples, after each iteration.
    n_iter_ : int

    Examples
    --------
    >>> samples = np.random.default_rng(0).normal(size=(500, 16))
    >>> model = KSVD(32, n_nonzero=4, random_state=0).fit(samples)
    >>> model.inverse_transform(model.transform(samples)).shape
    (500, 16)
    """

    def __init__(
        self,
        n_atoms: int,
        n_nonzero: int | None = 8,
        max_iter: int = 20,
        update: Update = "approximate",
        init: Init | ArrayLike = "residuals",
        random_state: Seed = None,
        *,
        max_error: float | None = None,
        selection: Selection = "correlation",
        tol: float = 0.0,
        momentum: bool = True,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_atoms = n_atoms
        self.n_nonzero = n_nonzero
        self.max_iter = max_iter
        self.update = update
        self.init = init
        self.random_state = random_state
        self.max_error = max_error
        self.selection = selection
        self.tol = tol
        self.momentum = momentum
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the atoms from the rows of `X`. If it fails or is interrupted, an earlier fit stays."""
        how = execution(self.n_threads, self.progress, "K-SVD")
        options = _core.KsvdOptions(
            pursuit_options(self.n_nonzero, self.max_error, self.selection, "auto", how),
            whole_number("max_iter", self.max_iter),
            real_number("tol", self.tol),
            choice("update", self.update, _core.AtomUpdate),
            choice("init", self.init if isinstance(self.init, str) else "samples", _core.FirstAtoms),
            bool(self.momentum),
            draw_seed(self.random_state),
        )
        samples, n_atoms = sample_rows(self, X), whole_number("n_atoms", self.n_atoms)
        self.components_, errors, _ = _core.ksvd(
            samples, n_atoms, given_start(self.init, "n_atoms", n_atoms, samples), options
        )
        self.errors_ = np.array(errors)
        self.n_iter_ = len(errors)
        validate_data(self, X, skip_check_array=True)
        return self

    def transform(self, X: ArrayLike) -> csr_array:
        """The sparse codes of the rows of `X`, as `omp` returns them."""
        check_is_fitted(self)
        samples = validate_data(self, X, reset=False, ensure_all_finite=False)
        return omp(
            samples,
            self.components_,
            self.n_nonzero,
            self.max_error,
            self.selection,
            n_threads=self.n_threads,
        )

    def inverse_transform(self, X: csr_array | ArrayLike) -> NDArray[np.floating[Any]]:
        """The samples that the codes `X` stand for."""
        check_is_fitted(self)
        return decode(csr_array(check_array(X, accept_sparse="csr")), self.components_, self.n_threads)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
