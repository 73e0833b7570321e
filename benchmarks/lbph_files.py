"""Reading an LBPH model that OpenCV wrote, against OpenCV."""

import tempfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import Row, Timing, isolated, measure, require, wanted
from benchmarks.histograms import new_recognizer

_FACES = 4000


def write(faces: Path, name: str) -> None:
    recognizer = new_recognizer(original=True)
    recognizer.train(list(np.resize(np.load(faces), (_FACES, 128, 128))), np.arange(_FACES))
    recognizer.write(name)


def read(original: bool, name: str) -> Timing:
    """The outcome is the most memory that it took, and a checksum."""
    recognizer, before = new_recognizer(original), psutil.Process().memory_info().rss

    def outcome(_: object) -> tuple[int, int]:
        # getrusage would report the peak of the process that started this one, if that is higher.
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
        return 1024 * peak - before, zlib.crc32(np.array(recognizer.getHistograms()).data)

    return measure(lambda: recognizer.read(name), outcome, long=0)


def rows(faces: Path) -> Iterator[Row]:
    for kind in (".yml", ".xml", ".json", ".yml?base64"):
        if wanted(work := f"Reading {_FACES:,} faces from `{kind}`"):
            with tempfile.TemporaryDirectory() as folder:
                isolated(partial(write, faces, name := f"{folder}/model{kind}"))
                mine, theirs = (isolated(partial(read, each, name.removesuffix("?base64"))) for each in (False, True))
            require(mine.outcome[1] == theirs.outcome[1], "the histograms differ")
            note = f"{mine.outcome[0] / 1e9:.2f} GB, against {theirs.outcome[0] / 1e9:.2f}"
            yield Row(work, "OpenCV", mine, theirs, 2, note)
