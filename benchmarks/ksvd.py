"""K-SVD, against dictlearn, SPAMS's online learning, and a bare matrix product."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, isolated, measure, peak_bytes, race, require, thread_count
from benchmarks.pursuit import spams_omp

_SAMPLES = 20_000
_SPAMS_BATCHES = 400  # Of 512 samples: ten passes over the data.
_LARGE = (200_000, 4096)


def _time_learner(faces: Path, learn: Callable[[data.Array], data.Array]) -> Timing:
    """Its outcome is the RMSE on held-out patches, by the plain rule and by the residual rule."""
    train, held_out = np.split(data.patches(faces, 2 * _SAMPLES), 2)

    def errors(atoms: data.Array) -> tuple[float, ...]:
        codes = lbpcore.omp(held_out, atoms, 8), spams_omp(held_out, atoms, 8)
        return tuple(data.rmse(held_out, each, atoms) for each in codes)

    return measure(lambda: learn(train), errors)


def ours(faces: Path, max_iter: int) -> Timing:
    model = lbpcore.KSVD(256, 8, max_iter, random_state=0)
    return _time_learner(faces, lambda train: model.fit(train).components_)


def dictlearn_atoms(samples: data.Array, n_atoms: int, n_nonzero: int, max_iter: int, update: str) -> data.Array:
    from dictlearn import DictionaryLearning

    algorithm = "ksvd" if update == "exact" else "aksvd"
    model = DictionaryLearning(
        n_atoms, fit_algorithm=algorithm, n_nonzero_coefs=n_nonzero, max_iter=max_iter, random_state=0
    )
    return np.asarray(model.fit(samples).components_)


def by_dictlearn(faces: Path, max_iter: int) -> Timing:
    return _time_learner(faces, lambda train: dictlearn_atoms(train, 256, 8, max_iter, "approximate"))


def by_spams(faces: Path, _max_iter: int) -> Timing:
    import spams

    options = {"K": 256, "mode": 3, "lambda1": 8, "iter": _SPAMS_BATCHES, "batchsize": 512, "verbose": False}
    return _time_learner(faces, lambda train: spams.trainDL(train.T, numThreads=thread_count(), **options).T)


def one_large_iteration(faces: Path) -> Timing:
    """Its outcome is the peak memory beyond the samples, in GB."""
    samples, model = data.stacked(faces, _LARGE[0]), lbpcore.KSVD(_LARGE[1], 8, max_iter=1, random_state=0)
    return measure(
        lambda: model.fit(samples),
        lambda _: (peak_bytes() - samples.nbytes) / 1e9,
    )


def one_large_product(faces: Path) -> Timing:
    samples = data.stacked(faces, _LARGE[0])
    atoms, out = data.unit(samples[: _LARGE[1]]), np.empty((5000, _LARGE[1]), np.float32)
    return measure(lambda: [np.matmul(block, atoms.T, out=out) for block in samples.reshape(-1, 5000, 2048)], len)


def rows(faces: Path) -> Iterator[Row]:
    mine, theirs = race(ours, by_dictlearn, faces, 10)
    require(mine.outcome[0] <= theirs.outcome[0], "lbpcore's error is higher than dictlearn's")
    note = f"held-out RMSE {mine.outcome[0]:.3f} against {theirs.outcome[0]:.3f}"
    yield Row("K-SVD: 20,000 patches, 256 atoms, 10 iterations", "dictlearn with numba", mine, theirs, 20, note)

    target = isolated(partial(by_spams, faces, 0)).outcome[1]
    enough = next(count for count in range(1, 200) if isolated(partial(ours, faces, count)).outcome[1] <= target)
    mine, theirs = race(ours, by_spams, faces, enough)
    note = f"{enough} iterations; RMSE {mine.outcome[1]:.3f} against {theirs.outcome[1]:.3f}"
    yield Row("The same, to equal held-out error", "SPAMS `trainDL`, mode 3", mine, theirs, 2, note)

    mine, theirs = race(one_large_iteration, one_large_product, faces, rounds=1)
    require(mine.outcome <= 1.5, f"K-SVD took {mine.outcome:.2f} GB beyond its samples")
    note = f"{mine.outcome:.2f} GB beyond the samples"
    yield Row("K-SVD iteration: 200,000 x 2,048, 4,096 atoms", "NumPy's `Y @ D.T`", mine, theirs, 1 / 1.6, note)
