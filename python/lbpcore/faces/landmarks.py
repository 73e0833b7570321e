"""The landmarker: cascaded linear regression on LBP histograms around the current points."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import as_file, files
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore.faces.detection.face import Box
from lbpcore.storage.files import FilePath
from lbpcore.storage.model_file import read_model_file, write_model_file

LANDMARKS = (
    "left eye, outer corner",
    "left eye, inner corner",
    "right eye, inner corner",
    "right eye, outer corner",
    "base of the nose",
    "mouth, left corner",
    "mouth, right corner",
)
"""Left and right are the picture's."""

MIRRORED = [3, 2, 1, 0, 4, 6, 5]
"""Each landmark's counterpart."""

Points = NDArray[np.complex128]
"""x + iy for each landmark, so that a multiplication turns and scales."""


class Stage(NamedTuple):
    side: int
    cell: int
    weights: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Landmarker:
    mean_shape: Points
    """Within the unit square that each stage warps the face to."""
    box_shape: Points
    """The first guess, in units of the box's side from its centre."""
    stages: list[Stage]

    def first_guess(self, box: Box) -> Points:
        x, y, width, height = box
        return np.asarray(complex(x + width / 2, y + height / 2) + self.box_shape * np.sqrt(width * height))

    def refine(self, image: NDArray[np.uint8], points: Points) -> Points:
        return np.array(_core.find_landmarks(image, points.tolist(), self.mean_shape.tolist(), self.stages))

    def save(self, path: FilePath) -> None:
        arrays = {name: to_pairs(getattr(self, name)) for name in ("mean_shape", "box_shape")}
        arrays |= {f"weights_{index}": stage.weights.astype(np.float16) for index, stage in enumerate(self.stages)}
        write_model_file(path, "Landmarker", {"stages": [stage[:2] for stage in self.stages]}, arrays)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        _, values, arrays = read_model_file(path)
        weights = (arrays[f"weights_{index}"].astype(np.float32) for index in range(len(values["stages"])))
        stages = [Stage(side, cell, each) for (side, cell), each in zip(values["stages"], weights, strict=True)]
        return cls(to_points(arrays["mean_shape"]), to_points(arrays["box_shape"]), stages)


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
