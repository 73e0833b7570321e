"""Small jobs must be no slower with the default threads than with one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, measure, race


def one_image(faces: Path, n_threads: int | None) -> Timing:
    image = data.tiled(faces, (32, 32), "uint8")
    return measure(lambda: lbpcore.lbp(image, n_threads=n_threads), len, budget=0.5)


def ten_signals(faces: Path, n_threads: int | None) -> Timing:
    patches = data.patches(faces, 266)
    return measure(lambda: lbpcore.omp(patches[:10], patches[10:], 8, n_threads=n_threads), repr, budget=0.5)


def rows(faces: Path) -> Iterator[Row]:
    for name, job in (("LBP of one 32x32 image", one_image), ("OMP of ten signals", ten_signals)):
        default, single = race(partial(job, n_threads=None), partial(job, n_threads=1), faces)
        yield Row(f"{name}, default threads", "lbpcore on one thread", default, single, required=0.95)
