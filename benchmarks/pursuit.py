"""OMP: the residual rule against SPAMS, whose rule that is, and the plain rule against scikit-learn."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, measure, race, require, thread_count


@dataclass(frozen=True)
class Problem:
    n_signals: int
    n_atoms: int
    n_nonzero: int
    side: int = 8
    """Of a patch, or 32 for glyphs."""
    dtype: str = "float32"

    def __str__(self) -> str:
        kind = "glyphs" if self.side == 32 else f"{self.side}x{self.side} patches"
        return f"{self.n_signals:,} {kind}, {self.n_atoms:,} atoms, {self.n_nonzero} non-zeros, {self.dtype}"

    def time(self, faces: Path, solve: Callable[[data.Array, data.Array], Any]) -> Timing:
        count = self.n_signals + self.n_atoms
        rows = data.glyphs(faces, count) if self.side == 32 else data.patches(faces, count, self.side)
        signals, atoms = rows[self.n_atoms :].astype(self.dtype), data.unit(rows[: self.n_atoms].astype(self.dtype))
        return measure(lambda: solve(signals, atoms), lambda codes: data.rmse(signals, codes, atoms))


def spams_omp(signals: data.Array, atoms: data.Array, n_nonzero: int) -> Any:
    import spams

    # Without eps and lambda1, it often returns short or empty codes.
    dictionary = np.asfortranarray(atoms.T, signals.dtype)
    return spams.omp(signals.T, dictionary, L=n_nonzero, eps=0.0, lambda1=0.0, numThreads=thread_count())


def by_spams(faces: Path, problem: Problem) -> Timing:
    return problem.time(faces, lambda signals, atoms: spams_omp(signals, atoms, problem.n_nonzero))


def scikit_learn_omp(signals: data.Array, atoms: data.Array, n_nonzero: int) -> Any:
    from sklearn.linear_model import orthogonal_mp

    return orthogonal_mp(atoms.T, signals.T, n_nonzero_coefs=n_nonzero, precompute=len(signals) > 1).T


def by_scikit_learn(faces: Path, problem: Problem) -> Timing:
    warnings.simplefilter("ignore", RuntimeWarning)
    return problem.time(faces, partial(scikit_learn_omp, n_nonzero=problem.n_nonzero))


def by_residual(faces: Path, problem: Problem) -> Timing:
    return problem.time(faces, partial(lbpcore.omp, n_nonzero=problem.n_nonzero, selection="residual"))


def by_correlation(faces: Path, problem: Problem) -> Timing:
    return problem.time(faces, lambda signals, atoms: lbpcore.omp(signals, atoms, problem.n_nonzero))


def _row(faces: Path, problem: Problem, plain: bool, required: float) -> Row:
    contenders = (by_correlation, by_scikit_learn) if plain else (by_residual, by_spams)
    mine, theirs = race(*contenders, faces, problem, rounds=1 if plain else 2)
    require(abs(mine.outcome / theirs.outcome - 1) < 0.01, f"RMSE {mine.outcome} against {theirs.outcome}")
    note = f"RMSE {mine.outcome:.3f} against {theirs.outcome:.3f}"
    return Row(f"OMP: {problem}", "scikit-learn" if plain else "SPAMS", mine, theirs, required, note)


def rows(faces: Path) -> Iterator[Row]:
    for problem in (Problem(200_000, 256, 8), Problem(20_000, 1024, 32), Problem(16_028, 4096, 8, side=32)):
        yield _row(faces, problem, plain=False, required=3)
    for problem in (
        Problem(50_000, 441, 10, side=9, dtype="float64"),
        Problem(200_000, 20, 3, side=3),
        Problem(5000, 700, 15, side=19),
        Problem(10, 256, 8),
    ):
        yield _row(faces, problem, plain=False, required=2)
    for problem in (Problem(20_000, 256, 8), Problem(1, 256, 8)):
        yield _row(faces, problem, plain=True, required=2)
