"""The landmarker: cascaded linear regression on LBP histograms around the current points."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import as_file, files
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import Entry
from lbpcore.storage.model_file import read_model_file, write_model_file
from lbpcore.storage.model_state import NativePart, arrays_of

_PAIRED = (
    "{} brow, outer end",
    "{} brow, middle",
    "{} brow, inner end",
    "{} eye, upper lid",
    "{} eye, lower lid",
    "nose, {} wing",
    "{} cheek",
    "outline, by the {} ear",
    "outline, {} angle of the jaw",
    "outline, {} of the chin",
    "outline, {} temple",
)
LANDMARKS = (
    "left eye, outer corner",
    "left eye, inner corner",
    "right eye, inner corner",
    "right eye, outer corner",
    "base of the nose",
    "mouth, left corner",
    "mouth, right corner",
    *(name.format(side) for name in _PAIRED for side in ("left", "right")),
    "bridge of the nose",
    "tip of the nose",
    "upper lip, top",
    "upper lip, bottom",
    "lower lip, top",
    "lower lip, bottom",
    "outline, chin",
    "outline, forehead",
)
"""Left and right are the picture's."""

MIRRORED = [
    LANDMARKS.index(name.replace("left", "right") if "left" in name else name.replace("right", "left"))
    for name in LANDMARKS
]
"""Each landmark's counterpart."""

Points = NDArray[np.complex128]
"""x + iy for each landmark, so that a multiplication turns and scales."""


@dataclass(frozen=True, eq=False)
class Landmarker(NativePart):
    """The arrays of the core's `Landmarker`, which lbpcore/alignment.hpp describes."""

    layout: ClassVar = {
        "mean_shape": Entry(("points", 2)),
        "box_shape": Entry(("points", 2)),
        "sizes": Entry(("stages", 2), kinds="i", may_be_empty=True),
        "anchors": Entry(("stages", "anchors"), kinds="i", may_be_empty=True),
        "weights": Entry(("stages", "modes", "features"), kinds="fi", may_be_empty=True),
        "modes": Entry(("stages", "modes", "moves"), may_be_empty=True),
    }

    mean_shape: Array
    box_shape: Array
    sizes: Array
    """For each stage, the warped face's side and a cell's."""
    anchors: Array
    weights: Array
    modes: Array

    @cached_property
    def native(self) -> _core.Landmarker:
        return _core.Landmarker(arrays_of(self))

    def save(self, path: FilePath) -> None:
        write_model_file(path, "Landmarker", {}, arrays_of(self))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        return cls(**read_model_file(path)[2])


@cache
def bundled_landmarker() -> Landmarker:
    with as_file(files("lbpcore") / "data" / "landmarker.safetensors") as path:
        return Landmarker.load(path)


def to_points(pairs: Array) -> Points:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1], np.complex128)


def to_pairs(points: Points) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)


def eye_centres(points: Points) -> Points:
    """Midway between each eye's corners."""
    return (points[..., 0:4:2] + points[..., 1:4:2]) / 2
