"""ROC curves."""

from typing import Any

import numpy as np

import lbpcore
from benchmarks.data import Array
from benchmarks.inversion import scikit_learn_auc
from benchmarks.sweep.inputs import blobs
from benchmarks.sweep.race import Case


def _by_scikit_learn(genuine: Array, impostor: Array) -> Any:
    from sklearn.metrics import auc, roc_curve

    labels = np.arange(len(genuine) + len(impostor)) < len(genuine)
    return auc(*roc_curve(labels, np.concatenate([genuine, impostor]), drop_intermediate=False)[:2])


def _scores(genuine: int, impostors: int, dtype: str) -> Case:
    return Case(
        f"`metrics.verification`: {genuine:,} and {impostors:,} scores, {dtype}",
        lambda: (blobs(genuine, 1, dtype)[:, 0] + 1, blobs(impostors, 1, dtype, seed=1)[:, 0]),
        lambda *scores: lbpcore.metrics.verification(*scores).auc,
        {"scikit-learn": _by_scikit_learn},
    )


def _pairs(count: int, features: int, people: int, dtype: str) -> Case:
    return Case(
        f"`metrics.all_pairs`: {count:,} rows of {features:,}, {people} ids, {dtype}",
        lambda: (*(blobs(count, features, dtype, seed) - 8 for seed in (0, 1)), *[np.arange(count) % people] * 2),
        lambda *inputs: lbpcore.metrics.all_pairs(*inputs).auc,
        {"scikit-learn": scikit_learn_auc},
    )


def cases() -> list[Case]:
    return [
        _scores(10, 10, "float64"),
        _scores(3000, 1_000_000, "float32"),
        _scores(500_000, 500_000, "float64"),
        _pairs(6, 3, 2, "float64"),
        _pairs(500, 3, 20, "float64"),
        _pairs(1200, 17, 2, "float32"),
        _pairs(700, 4096, 100, "float64"),
    ]
