"""Dictionary learning by K-SVD."""

import zlib
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from lbpcore import _core
from lbpcore._arguments import Array, choice, real_number, refuse_mask, whole_number
from lbpcore._dask import threads_for
from lbpcore._runtime import Progress, execution, progress_callback
from lbpcore.learning.arguments import Samples, Seed, draw_indices, draw_seed, given_start, new_samples
from lbpcore.learning.blocks import Blocks, unchanged
from lbpcore.learning.code_statistics import Coding, Fit, iterate_on_blocks
from lbpcore.learning.memory import MemoryLimit, block_rows
from lbpcore.learning.pursuit import Selection, decode, omp, pursuit_options
from lbpcore.storage.checkpoint import Checkpoint
from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import REAL, Entry
from lbpcore.storage.model_state import state_of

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
    memory_limit : int or str, optional
        The most working memory, in bytes or as in "2GB". A fit that needs more reads the samples a block at a time.
        By default a large memory map is read so, and so is every Dask array.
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

    layout: ClassVar = {"components_": Entry(("atoms", "features"), kinds=REAL)}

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
        memory_limit: MemoryLimit = None,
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
        self.memory_limit = memory_limit
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, X: ArrayLike, y: object = None, *, checkpoint: FilePath | Checkpoint | None = None) -> Self:
        """Learn the atoms from the rows of `X`. If it fails or is interrupted, an earlier fit stays.

        With a `checkpoint` file, the same call goes on from where it last stopped, and ends with the same bytes.
        """
        samples = Samples(self, X)
        step = self.block_rows(samples.given, samples.shape, self.memory_limit, "K-SVD")
        self.fit_rows(samples.whole() if step is None else samples.blocks(step), checkpoint)
        validate_data(self, X, skip_check_array=True)
        return self

    def block_rows(self, samples: object, shape: _core.SampleShape, limit: MemoryLimit, purpose: str) -> int | None:
        """The rows of a block for these samples, or None to take them all at once."""
        nonzero = None if self.n_nonzero is None else whole_number("n_nonzero", self.n_nonzero)
        needs = _core.ksvd_memory(shape, whole_number("n_atoms", self.n_atoms, least=1), nonzero)
        obstacle = "update='exact' needs all the samples at once" if self.update == "exact" else ""
        return block_rows(samples, needs, limit, purpose, obstacle)

    def fit_rows(self, rows: Array | Blocks, checkpoint: FilePath | Checkpoint | None) -> None:
        """`fit` on samples as the core takes them."""
        seed, last = draw_seed(self.random_state), whole_number("max_iter", self.max_iter, least=1)
        if checkpoint is None and not isinstance(rows, Blocks):
            fit = Fit(*_core.resume_ksvd(rows, self._start(rows, seed), self._options(seed, last, self.progress)))
        else:
            keeper = checkpoint if isinstance(checkpoint, Checkpoint | None) else Checkpoint(checkpoint)
            if keeper and (saved := keeper.open(self._job(rows))):
                state: dict[str, Any] = saved[0] | saved[1]
                seed, fit = state.pop("seed"), Fit(**state)
            else:
                fit = self._start(rows, seed)
            report = progress_callback(self.progress, "K-SVD")
            while len(fit.errors) < last and not fit.converged:
                fit = self._iterate(rows, fit, self._options(seed, len(fit.errors) + 1, None))
                if keeper and keeper.due:
                    values = {"seed": seed, "errors": fit.errors, "converged": fit.converged, "momentum": fit.momentum}
                    keeper.write(values, {"dictionary": fit.dictionary, "ahead": fit.ahead})
                if report:
                    report(len(fit.errors), last)
        self.components_, self.errors_, self.n_iter_ = fit.dictionary, np.array(fit.errors), len(fit.errors)

    def _start(self, rows: Array | Blocks, seed: int) -> Fit:
        count = whole_number("n_atoms", self.n_atoms)
        some = rows.take(draw_indices(len(rows.items), count + count // 4, seed)) if isinstance(rows, Blocks) else rows
        given = given_start(self.init, "n_atoms", (count, some.shape[1]), some.dtype)
        return Fit(*_core.start_ksvd(some, count, given, self._options(seed, 1, None)))

    def _iterate(self, rows: Array | Blocks, fit: Fit, options: _core.KsvdOptions) -> Fit:
        if not isinstance(rows, Blocks):
            return Fit(*_core.resume_ksvd(rows, fit, options))
        coding = Coding(self.n_nonzero, self.max_error, self.selection, threads_for(rows.items, self.n_threads))
        return iterate_on_blocks(rows, coding, fit, options)

    def _job(self, rows: Array | Blocks) -> dict[str, Any]:
        """All that the result depends on."""
        values, arrays = state_of(type(self)(**self.get_params()))
        blocks = rows if isinstance(rows, Blocks) else Blocks(rows, unchanged, 4096)
        split = [rows.step, getattr(rows.items, "chunks", None)] if isinstance(rows, Blocks) else None
        values |= {name: zlib.crc32(array.data) for name, array in arrays.items()}
        return values | {"its samples": blocks.checksum(), "its blocks": split}

    def _options(self, seed: int, last: int, progress: Progress) -> _core.KsvdOptions:
        how = execution(self.n_threads, progress, "K-SVD")
        return _core.KsvdOptions(
            pursuit_options(self.n_nonzero, self.max_error, self.selection, "auto", how),
            last,
            real_number("tol", self.tol),
            choice("update", self.update, _core.AtomUpdate),
            choice("init", self.init if isinstance(self.init, str) else "samples", _core.FirstAtoms),
            bool(self.momentum),
            seed,
        )

    def transform(self, X: ArrayLike) -> csr_array:
        """The sparse codes of the rows of `X`, as `omp` returns them."""
        return omp(
            new_samples(self, X),
            self.components_,
            self.n_nonzero,
            self.max_error,
            self.selection,
            n_threads=self.n_threads,
        )

    def inverse_transform(self, X: Any) -> NDArray[np.floating[Any]]:
        """The samples that the codes `X` stand for."""
        if not (type(X) is csr_array and X.ndim == 2 and X.dtype.kind == "f" and hasattr(self, "components_")):
            check_is_fitted(self)
            refuse_mask("X", X)
            X = csr_array(check_array(X, accept_sparse="csr"))
        return decode(X, self.components_, self.n_threads)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
