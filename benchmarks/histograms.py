"""Grid histograms and their chi-square search, against OpenCV's LBPH recognizer."""

import importlib
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, isolated, measure, race, require, thread_count

_STORED = 2000


def new_recognizer(original: bool) -> Any:
    if not original:
        return lbpcore.compat.opencv.LBPHFaceRecognizer_create()
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(thread_count())
    return cv2.face.LBPHFaceRecognizer_create()


def train(original: bool, faces: Path) -> Timing:
    recognizer, images = new_recognizer(original), list(np.load(faces)[:_STORED])
    return measure(
        lambda: recognizer.train(images, np.arange(_STORED)),
        lambda _: zlib.crc32(np.array(recognizer.getHistograms()).data),
    )


def predict(original: bool, faces: Path) -> Timing:
    recognizer, images = new_recognizer(original), np.load(faces)
    recognizer.train(list(images[:_STORED]), np.arange(_STORED))
    return measure(lambda: recognizer.predict(images[-1]), tuple)


def native(faces: Path, pattern: lbpcore.Pattern, dtype: str, shape: tuple[int, ...]) -> Timing:
    images = data.tiled(faces, shape, dtype)
    return measure(lambda: lbpcore.lbp_histograms(images, pattern), lambda result: float(result.sum(axis=-1).min()), 1)


def one_small_by_opencv(faces: Path) -> Timing:
    recognizer, image = new_recognizer(True), data.tiled(faces, (32, 32), "uint8")
    return measure(lambda: recognizer.train([image], np.arange(1)), repr, 0.5)


def rows(faces: Path) -> Iterator[Row]:
    mine, theirs = race(partial(train, False), partial(train, True), faces)
    require(mine.outcome == theirs.outcome, "the drop-in's histograms differ")
    yield Row("Drop-in `train`", "OpenCV `train`", mine, theirs, 20)
    circle = lbpcore.Pattern.circular()
    for name, pattern, dtype in (
        ("3x3", lbpcore.Pattern.square(), "uint8"),
        *(("circular (8, 1)", circle, dtype) for dtype in ("uint8", "uint16", "float32", "float64")),
        ("circular (16, 2), uniform", lbpcore.Pattern.circular(16, 2, mapping="uniform"), "uint8"),
    ):
        mine = isolated(partial(native, faces, pattern, dtype, (_STORED, 128, 128)))
        require(abs(mine.outcome - 1) < 1e-5, "a histogram does not sum to 1")
        yield Row(f"`lbp_histograms`, {name}, {dtype}", "OpenCV `train`", mine, theirs, 20)
    mine, theirs = race(
        partial(native, pattern=circle, dtype="uint8", shape=(32, 32)), one_small_by_opencv, faces, rounds=1
    )
    yield Row("`lbp_histograms`, one 32x32 image", "OpenCV `train`", mine, theirs, 2)

    mine, theirs = race(partial(predict, False), partial(predict, True), faces)
    require(np.allclose(mine.outcome, theirs.outcome, rtol=1e-5), f"{mine.outcome} against {theirs.outcome}")
    yield Row("Chi-square search: drop-in `predict`", "OpenCV `predict`", mine, theirs, 3)
