"""Orthogonal matching pursuit."""

import copy
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from lbpcore import _core
from lbpcore._arguments import (
    Array,
    choice,
    float_type,
    is_float_matrix,
    real_number,
    row_pair,
    whole_number,
    with_plain_rows,
)
from lbpcore._dask import is_dask, stand_in, threads_for
from lbpcore._runtime import Progress, execution

Selection: TypeAlias = Literal["correlation", "residual"]
Gram: TypeAlias = Literal["auto", "always", "never"]
_FEW_SIGNALS = 200


def omp(
    signals: ArrayLike,
    dictionary: ArrayLike,
    n_nonzero: int | None = None,
    max_error: float | None = None,
    selection: Selection = "correlation",
    *,
    gram: Gram = "auto",
    n_threads: int | None = None,
    progress: Progress = None,
) -> csr_array:
    """Approximate each signal by a few atoms, so that `codes @ dictionary` is close to `signals`.

    Parameters
    ----------
    signals : array of shape (n_signals, n_features), or (n_features,) for one
        A Dask array gives a Dask array of sparse chunks.
    dictionary : array of shape (n_atoms, n_features)
        Atoms may have any norm.
    n_nonzero : int, optional
        Stop after this many atoms.
    max_error : float, optional
        Stop once the residual's L2 norm is at most this. At least one of the two limits is needed.
    selection : {"correlation", "residual"}
        Take the atom at the smallest angle to the residual, or the one that lowers the error most.
        Ties go to the lower index.
    gram : {"auto", "always", "never"}
        Whether to use the Gram matrix of the atoms. "auto" does when it saves work and fits in 1 GiB.
    n_threads : int, optional
        All available cores by default. The result does not depend on it.
    progress : callable or True, optional
        Called with (signals done, all signals). True shows a bar.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_signals, n_atoms)
        float64 if either input is, else float32.

    Examples
    --------
    >>> omp([[3, 2, 1]], np.eye(3), max_error=2.5).toarray()
    array([[3., 0., 0.]])
    """
    if is_dask(signals):
        code = partial(omp, n_nonzero=n_nonzero, max_error=max_error, selection=selection, gram=gram)
        return _chunked(partial(code, n_threads=threads_for(signals, n_threads)), signals, np.asarray(dictionary))
    options = pursuit_options(n_nonzero, max_error, selection, gram, execution(n_threads, progress, "Coding"))
    rows, atoms = row_pair("signals", signals, "dictionary", dictionary)
    values, indices, starts = _core.sparse_encode(rows, atoms, options)
    if len(values) < 2**31:  # Else SciPy widens the indices to match.
        starts = starts.astype(np.int32)
    if len(rows) > _FEW_SIGNALS or starts.dtype != indices.dtype:
        return csr_array((values, indices, starts), shape=(len(rows), len(atoms)))
    codes = copy.copy(_no_codes(len(rows), len(atoms)))
    codes.data, codes.indices, codes.indptr = values, indices, starts
    return codes


@lru_cache(maxsize=16)
def _no_codes(n_signals: int, n_atoms: int) -> csr_array:
    """SciPy's constructor takes longer than a small pursuit, and a copy does not."""
    return csr_array((n_signals, n_atoms))


def _chunked(code: Callable[[Array, Array], csr_array], signals: Any, dictionary: Array) -> Any:
    import dask

    none = code(np.atleast_2d(stand_in(signals))[:0], dictionary)  # It checks the arguments now.
    rows = signals.reshape(-1, signals.shape[-1]).rechunk({1: -1})
    chunks = rows.chunks[0], (none.shape[1],)
    return rows.map_blocks(code, dask.delayed(dictionary), chunks=chunks, meta=csr_array((0, 0), dtype=none.dtype))


def pursuit_options(
    n_nonzero: int | None, max_error: float | None, selection: Selection, gram: Gram, how: _core.Execution
) -> _core.PursuitOptions:
    return _core.PursuitOptions(
        None if n_nonzero is None else whole_number("n_nonzero", n_nonzero),
        None if max_error is None else real_number("max_error", max_error),
        choice("selection", selection, _core.Selection),
        choice("gram", gram, _core.Gram),
        how,
    )


def decode(codes: csr_array, dictionary: Array, n_threads: int | None) -> NDArray[np.floating[Any]]:
    """`codes @ dictionary`, on several threads."""
    ready = is_float_matrix(dictionary) and codes.dtype == dictionary.dtype
    atoms = dictionary if ready else with_plain_rows(dictionary, float_type(codes.data, dictionary))
    return _core.sparse_decode(atoms, codes.data, codes.indices, codes.indptr, codes.shape[1], execution(n_threads))
