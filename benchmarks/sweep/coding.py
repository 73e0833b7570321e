"""OMP and K-SVD."""

from functools import cache, partial
from typing import Any

import lbpcore
from benchmarks.data import Array, rmse
from benchmarks.ksvd import dictlearn_atoms
from benchmarks.pursuit import scikit_learn_omp, spams_omp
from benchmarks.sweep.inputs import planted
from benchmarks.sweep.race import Case


def _name(count: int, features: int, n_atoms: int, n_nonzero: int, dtype: str) -> str:
    return f"{count:,} of {features:,} features, {n_atoms:,} atoms, {n_nonzero} non-zeros, {dtype}"


def _pursuit(count: int, features: int, n_atoms: int, n_nonzero: int, dtype: str, plain: bool = False) -> Case:
    selection: Any = "correlation" if plain else "residual"
    name, peer = ("scikit-learn", scikit_learn_omp) if plain else ("SPAMS", spams_omp)
    return Case(
        f"`omp`, {selection}: {_name(count, features, n_atoms, n_nonzero, dtype)}",
        partial(planted, count, features, n_atoms, n_nonzero, dtype),
        lambda signals, atoms: lbpcore.omp(signals, atoms, n_nonzero, selection=selection),
        {name: partial(peer, n_nonzero=n_nonzero)},
        lambda codes, signals, atoms: rmse(signals, codes, atoms),
        tolerance=0.02,
    )


def _learning(count: int, features: int, n_atoms: int, n_nonzero: int, dtype: str, update: Any = "approximate") -> Case:
    return Case(
        f"`KSVD.fit`, {update}, 5 iterations: {_name(count, features, n_atoms, n_nonzero, dtype)}",
        lambda: planted(count, features, n_atoms, n_nonzero, dtype)[:1],
        lambda samples: lbpcore.KSVD(n_atoms, n_nonzero, 5, update, random_state=0).fit(samples).components_,
        {"dictlearn": lambda samples: dictlearn_atoms(samples, n_atoms, n_nonzero, 5, update)},
        lambda atoms, samples: rmse(samples, lbpcore.omp(samples, atoms, n_nonzero), atoms),
        tolerance=0.25,
        random=True,
    )


@cache
def _fitted(count: int) -> tuple[Any, Array, Any]:
    signals, atoms = planted(count, 100, 300, 6, "float64")
    model = lbpcore.KSVD(300, 6, 1, init=atoms, selection="residual").fit(planted(2000, 100, 300, 6, "float64")[0])
    return model, signals, model.transform(signals)


def _transforms(count: int) -> list[Case]:
    name, inputs = _name(count, 100, 300, 6, "float64"), partial(_fitted, count)
    return [
        Case(
            f"`KSVD.transform`: {name}",
            inputs,
            lambda model, signals, _: model.transform(signals),
            {"SPAMS": lambda model, signals, _: spams_omp(signals, model.components_, 6)},
            lambda codes, model, signals, _: rmse(signals, codes, model.components_),
        ),
        Case(
            f"`KSVD.inverse_transform`: {name}",
            inputs,
            lambda model, _, codes: model.inverse_transform(codes),
            {"SciPy": lambda model, _, codes: codes @ model.components_},
        ),
    ]


def cases() -> list[Case]:
    return [
        _pursuit(1, 3, 5, 2, "float64"),
        _pursuit(1, 64, 256, 8, "float32"),
        _pursuit(1, 64, 256, 8, "float64", plain=True),
        _pursuit(1, 4096, 1000, 20, "float32"),
        _pursuit(1, 4096, 1000, 20, "float32", plain=True),
        _pursuit(1, 300, 4096, 50, "float64"),
        _pursuit(10, 64, 256, 8, "float32"),
        _pursuit(10, 100, 441, 10, "float64"),
        _pursuit(100, 49, 200, 5, "float32"),
        _pursuit(100, 300, 2000, 30, "float32"),
        _pursuit(300_000, 3, 2, 1, "float32"),
        _pursuit(300_000, 3, 12, 2, "float64"),
        _pursuit(50_000, 25, 50, 1, "float32"),
        _pursuit(30_000, 77, 153, 5, "float64"),
        _pursuit(2000, 200, 400, 100, "float32"),
        _pursuit(3000, 50, 4096, 10, "float32"),
        _pursuit(2000, 4096, 500, 10, "float32"),
        _pursuit(2000, 4096, 500, 10, "float64"),
        _pursuit(5000, 4096, 16, 4, "float32"),
        _learning(50, 5, 8, 2, "float64"),
        _learning(1500, 20, 50, 3, "float64"),
        _learning(1500, 20, 50, 3, "float64", "exact"),
        _learning(10_000, 3, 12, 2, "float32"),
        _learning(3000, 77, 153, 5, "float64"),
        _learning(600, 4096, 60, 4, "float32"),
        *_transforms(1),
        *_transforms(20_000),
    ]
