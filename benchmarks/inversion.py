"""The inverters, which have no peer, and the all-pairs ROC against NumPy with scikit-learn."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, isolated, measure, peak_bytes, require
from lbpcore.compat.lbph_file import LbphSettings
from lbpcore.compat.opencv import lbph_histograms
from lbpcore.inversion.inverter import Method

_ROWS, _PEOPLE = 16_028, 466  # FRGC's.


def inverting(faces: Path, pattern: lbpcore.Pattern, method: Method, shape: tuple[int, ...]) -> Timing:
    images = data.mosaic(faces, shape[0]) if len(shape) == 2 else data.small_faces(faces, shape[0])
    codes = lbpcore.lbp(images, pattern)

    def bits(result: data.Array) -> float:
        return float(1 - np.bitwise_count(lbpcore.lbp(result, pattern) ^ codes).mean() / pattern.n_bits)

    return measure(lambda: lbpcore.invert(codes, pattern, method=method), bits, budget=0.5)


def inverting_histograms(faces: Path, count: int) -> Timing:
    histograms = lbph_histograms(np.load(faces)[:count], LbphSettings(), None)
    return measure(lambda: lbpcore.invert_histograms(histograms), len, budget=0.5)


def _labelled(rows: int) -> tuple[data.Array, data.Array, data.Array, data.Array]:
    rng = np.random.default_rng(0)
    ids, centres = rng.integers(_PEOPLE, size=_ROWS), rng.standard_normal((_PEOPLE, 1024), np.float32) / 5
    queries, gallery = (centres[ids] + rng.standard_normal((_ROWS, 1024), np.float32) for _ in range(2))
    return queries[:rows], gallery, ids[:rows], ids


def all_pairs(rows: int) -> Timing:
    inputs = _labelled(rows)
    return measure(lambda: lbpcore.metrics.all_pairs(*inputs), lambda result: (result.auc, peak_bytes()))


def scikit_learn_auc(queries: data.Array, gallery: data.Array, query_ids: data.Array, ids: data.Array) -> float:
    from sklearn.metrics import auc, roc_curve

    scores = data.unit(queries) @ data.unit(gallery).T
    return float(auc(*roc_curve(np.equal.outer(query_ids, ids).ravel(), scores.ravel())[:2]))


def by_scikit_learn(rows: int) -> Timing:
    return measure(partial(scikit_learn_auc, *_labelled(rows)), float)


def rows(faces: Path) -> Iterator[Row]:
    square, circle = lbpcore.Pattern.square, lbpcore.Pattern.circular
    cases: list[tuple[str, lbpcore.Pattern, Method, tuple[int, ...]]] = [
        *(("3x3", square(), "direct", (side, side)) for side in (128, 1024, 4096)),
        ("5x5", square(2), "direct", (1024, 1024)),
        ("7x7", square(3), "direct", (1024, 1024)),
        ("circular (8, 1)", circle(), "direct", (1024, 1024)),
        ("3x3", square(), "direct", (1000, 32, 32)),
        *(("3x3", square(), "neural", shape) for shape in ((128, 128), (1024, 1024), (1000, 32, 32))),
    ]
    for name, pattern, method, shape in cases:
        mine = isolated(partial(inverting, faces, pattern, method, shape))
        limit = 1 if (method, shape) == ("direct", (1024, 1024)) else None
        work = f"{method.title()} inversion, {name}, {' x '.join(f'{size:,}' for size in shape)}"
        yield Row.alone(work, mine, limit, f"{mine.outcome:.2%} of the bits")

    yield Row.alone("`invert_histograms`, one face", isolated(partial(inverting_histograms, faces, 1)), None)
    yield Row.alone("`invert_histograms`, 100 faces", isolated(partial(inverting_histograms, faces, 100)), 2)

    tenth, mine = (isolated(partial(all_pairs, count)) for count in (_ROWS // 10, _ROWS))
    theirs = isolated(partial(by_scikit_learn, _ROWS // 10))
    require(abs(tenth.outcome[0] - theirs.outcome) < 1e-6, f"an AUC of {tenth.outcome[0]} against {theirs.outcome}")
    theirs.seconds *= 10
    note = f"{mine.outcome[1] / 1e9:.2f} GB in all; the peer's time is ten times that for a tenth"
    yield Row(f"All-pairs ROC: {_ROWS:,} x {_ROWS:,} rows of 1,024", "NumPy, `roc_curve`", mine, theirs, 20, note)
