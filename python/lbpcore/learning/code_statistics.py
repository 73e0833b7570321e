"""K-SVD's iteration from sums over blocks. Streaming and Dask both use it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._runtime import execution
from lbpcore.learning.blocks import Blocks
from lbpcore.learning.pursuit import Selection, pursuit_options
from lbpcore.learning.worst import Worst


class Fit(NamedTuple):
    """The core's `KsvdResult`."""

    dictionary: Array
    errors: list[float]
    converged: bool
    ahead: Array
    momentum: float


class Coding(NamedTuple):
    """How samples are coded, in a form that can travel to a worker."""

    n_nonzero: int | None
    max_error: float | None
    selection: Selection
    n_threads: int | None


@dataclass(frozen=True, eq=False)
class _Statistics:
    by_codes: Array
    by_samples: Array
    count: int
    squared_error: float
    worst: Worst

    def __add__(self, other: Self) -> Self:
        return type(self)(
            *(own + theirs for own, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


def _add_block(atoms: Array, coding: Coding, total: _Statistics | None, rows: Array, _first: int) -> _Statistics:
    most = len(atoms) // 4 + 1
    if total is None:
        nothing = Worst(rows[:0].copy(), np.empty(0), most)
        total = _Statistics(np.zeros((len(atoms),) * 2, atoms.dtype), np.zeros_like(atoms), 0, 0, nothing)
    options = pursuit_options(*coding[:3], "auto", execution(coding.n_threads))
    errors = _core.add_code_sums(rows, atoms, total.by_codes, total.by_samples, options)
    squared_error = total.squared_error + float(np.square(errors).sum())
    worst = total.worst + Worst.among(rows, errors, most)
    return replace(total, count=total.count + len(rows), squared_error=squared_error, worst=worst)


def iterate_on_blocks(blocks: Blocks, coding: Coding, fit: Fit, options: _core.KsvdOptions) -> Fit:
    total = blocks.fold(partial(_add_block, fit.ahead if len(fit.ahead) else fit.dictionary, coding))
    sums = total.by_codes, total.by_samples, total.count, total.squared_error
    return Fit(*_core.update_ksvd(*sums, total.worst.rows, total.worst.errors.tolist(), fit, options))
