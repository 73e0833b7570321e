"""The C++ calls, from a program linked with the wheel's library, beside the same calls from Python."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import lbpcore
from benchmarks.data import Array
from benchmarks.harness import Row, Timing, Work, isolated, measure


def _from_python(values: Array, rows: int) -> Timing:
    """Its outcome is each call's time."""
    warnings.simplefilter("ignore")
    image, (samples, atoms), ids = values[:rows], np.split(values.astype(float), [rows]), np.arange(rows)
    glyph = lbpcore.lbp(image)
    calls: dict[str, Work] = {
        "lbp": lambda: lbpcore.lbp(image),
        "lbp_histograms": lambda: lbpcore.lbp_histograms(image),
        "invert": lambda: lbpcore.invert(glyph),
        "recover_pattern": lambda: lbpcore.recover_pattern(glyph),
        "psnr": lambda: lbpcore.metrics.psnr(image, glyph),
        "ssim": lambda: lbpcore.metrics.ssim(image, glyph),
        "pairwise_distances": lambda: lbpcore.pairwise_distances(samples, atoms),
        "nearest_neighbors": lambda: lbpcore.nearest_neighbors(atoms, samples, 2),
        "all_pairs": lambda: lbpcore.metrics.all_pairs(samples, atoms, ids, ids[: len(atoms)]),
        "sparse_encode": lambda: lbpcore.omp(samples, atoms, 2),
        "ksvd": lambda: lbpcore.KSVD(len(atoms), 2, 3, init=atoms).fit(samples),
        "kmeans": lambda: lbpcore.KMeans(len(atoms), init=atoms, max_iter=3).fit(samples),
    }
    return Timing(0, {name: measure(work, id, budget=0.2).seconds for name, work in calls.items()})


def _output(program: str | Path, *arguments: object) -> str:
    command = [Path(sys.executable).parent / program, *arguments]
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def rows(_faces: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, library = Path(name), _output("lbpcore", "info", "--cmake-dir")
        source = Path(__file__).with_name("calls")
        _output("cmake", "-S", source, "-B", folder, "-DCMAKE_BUILD_TYPE=Release", f"-Dlbpcore_DIR={library}")
        _output("cmake", "--build", folder)
        for count, columns, few in ((13, 11, 3), (5003, 203, 301)):
            values = np.random.default_rng(0).integers(0, 256, (count + few, columns), np.uint8)
            values.tofile(folder / "values")
            python = isolated(partial(_from_python, values, count)).outcome
            for line in _output(folder / "calls", folder / "values", count, columns, few).splitlines():
                call, seconds = line.split()
                times = Timing(float(seconds), None), Timing(python[call], None)
                yield Row(f"`{call}`: {count:,} x {columns}", "lbpcore from Python", *times, required=0.8)
