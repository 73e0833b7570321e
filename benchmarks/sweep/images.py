"""Codes, histograms, inversion and image metrics."""

import importlib
import math
from functools import partial
from typing import Any, Literal

import numpy as np

import lbpcore
from benchmarks.data import Array
from benchmarks.harness import thread_count
from benchmarks.lbp import numpy_codes
from benchmarks.sweep.inputs import described, picture
from benchmarks.sweep.race import Case
from lbpcore import Pattern

Shape = tuple[int, ...]


def _each(work: Any, *batches: Array) -> Any:
    """For a peer that takes one image."""
    return work(*batches) if batches[0].ndim == 2 else [work(*images) for images in zip(*batches, strict=True)]


def _square(shape: Shape, dtype: str, radius: int = 1, order: Literal["C", "F"] = "C") -> Case:
    pattern = Pattern.square(radius)
    return Case(
        f"`lbp`, radius {radius}: {described(*shape)}, {dtype}{', Fortran order' * (order == 'F')}",
        lambda: (picture(shape, dtype).copy(order), pattern),
        lbpcore.lbp,
        {"NumPy slices": numpy_codes},
    )


def _by_scikit_image(images: Array, points: int, radius: float) -> Any:
    from skimage.feature import local_binary_pattern

    return _each(lambda image: local_binary_pattern(image, points, radius, "uniform"), images)


def _circular(shape: Shape, dtype: str, points: int, radius: float) -> list[Case]:
    name, pattern = (
        f"({points}, {radius}): {described(*shape)}, {dtype}",
        Pattern.circular(points, radius, None, "rotation_uniform"),
    )
    inputs, peers = lambda: (picture(shape, dtype), points, radius), {"scikit-image": _by_scikit_image}
    drop_in = partial(lbpcore.compat.skimage.local_binary_pattern, method="uniform")
    return [
        Case(
            f"`lbp`, circular {name}",
            inputs,
            lambda image, *_: lbpcore.lbp(image, pattern, "zero"),
            dict(peers),
            tolerance=0.05,
        ),
        Case(f"Drop-in {name}", inputs, drop_in, dict(peers), tolerance=0),
    ]


def _by_opencv(images: Array, grid: int) -> Any:
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(thread_count())
    recognizer = cv2.face.LBPHFaceRecognizer_create(1, 8, grid, grid)
    recognizer.train(list(images), np.arange(len(images)))
    return recognizer


def _histograms(shape: Shape, dtype: str, grid: int) -> list[Case]:
    name, pattern = f"{grid}x{grid} cells: {described(*shape)}, {dtype}", Pattern.circular()

    def case(call: str, ours: Any) -> Case:
        return Case(
            f"`{call}`, {name}",
            lambda: (picture(shape, dtype), grid),
            ours,
            {"OpenCV `train`": _by_opencv},
            lambda result, *_: float(np.sum(result if isinstance(result, np.ndarray) else result.getHistograms())),
        )

    return [
        case("lbp_histograms", lambda images, _: lbpcore.lbp_histograms(images, pattern, grid)),
        case("LBPTransformer", lambda images, _: lbpcore.LBPTransformer(pattern, grid).transform(images)),
    ]


def _fidelity_by_scikit_image(name: str, first: Array, second: Array) -> Any:
    from skimage import metrics

    measure = metrics.structural_similarity if name == "ssim" else metrics.peak_signal_noise_ratio
    return _each(partial(measure, data_range=255), first, second)


def _psnr_by_opencv(first: Array, second: Array) -> Any:
    return _each(importlib.import_module("cv2").PSNR, first, second)


def _fidelity(shape: Shape, dtype: str) -> list[Case]:
    return [
        Case(
            f"`metrics.{name}`: {described(*shape)}, {dtype}",
            lambda: (first := picture(shape, dtype), first // 2 + picture(shape, dtype, seed=1) // 2),
            lambda first, second, name=name: getattr(lbpcore.metrics, name)(first, second),
            {"scikit-image": partial(_fidelity_by_scikit_image, name)} | peers,
        )
        for name, peers in (("psnr", {"OpenCV": _psnr_by_opencv}), ("ssim", {}))
    ]


def _inverting(shape: Shape, radius: int) -> list[Case]:
    name, pattern = f"radius {radius}: {described(*shape)}", Pattern.square(radius)

    def inputs() -> tuple[Array]:
        return (lbpcore.lbp(picture(shape, "uint8"), pattern),)

    return [
        Case(f"`invert`, {name}", inputs, lambda codes: lbpcore.invert(codes, pattern), {}),
        Case(f"`recover_pattern`, {name}", inputs, lbpcore.recover_pattern, {}, lambda *_: math.nan),
    ]


def cases() -> list[Case]:
    return [
        _square((3, 3), "uint8"),
        _square((100_001, 7), "uint8"),
        _square((7, 100_001), "float64"),
        _square((20_000, 5, 7), "uint8"),
        _square((1001, 1333), "uint8", order="F"),
        _square((1001, 1333), "int64"),
        _square((1001, 1333), "int16"),
        _square((301, 67, 65), "float32", 2),
        *_circular((5, 7), "uint8", 8, 1),
        *_circular((30_001, 9), "uint8", 8, 1),
        *_circular((701, 933), "float64", 12, 1.5),
        *_circular((301, 433), "uint16", 40, 11),
        *_histograms((1, 19, 23), "uint8", 2),
        *_histograms((2000, 19, 23), "uint8", 7),
        *_histograms((1, 1001, 1333), "float64", 1),
        *_fidelity((9, 11), "uint8"),
        *_fidelity((1000, 33, 31), "uint8"),
        *_fidelity((1001, 1333), "uint8"),
        *_fidelity((1001, 1333), "float32"),
        *_inverting((9, 11), 1),
        *_inverting((30_001, 9), 1),
        *_inverting((1001, 999), 3),
    ]
