"""Trains the landmarker on labelled faces."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore._runtime import Progress
from lbpcore.faces.landmarks import MIRRORED, Landmarker, Points, Stage, eye_centres, to_pairs, to_points

STAGES = ((48, 7), (48, 6), (64, 7), (64, 6), (88, 7), (88, 6))
"""The warped face's side and a cell's, from coarse to fine."""

_EYES = np.array([0.32 + 0.36j, 0.68 + 0.36j])
_RIDGE = 0.002  # For each example.


def train_landmarker(
    images: Sequence[Array],
    boxes: Array,
    shapes: Points,
    starts: int = 3,
    stages: Sequence[tuple[int, int]] = STAGES,
    progress: Progress = None,
) -> Landmarker:
    """Each face and its mirror image are approached from `starts` boxes, shifted, scaled and turned at random."""
    centres, sides = to_points(boxes[:, :2] + boxes[:, 2:] / 2), np.sqrt(boxes[:, 2] * boxes[:, 3])
    right_edges = np.array([image.shape[1] - 1 for image in images])
    images = [*images, *(np.ascontiguousarray(image[:, ::-1]) for image in images)]
    shapes = np.concatenate([shapes, (right_edges[:, None] - shapes.conj())[:, MIRRORED]])
    centres, sides = np.concatenate([centres, right_edges - centres.conj()]), np.tile(sides, 2)

    eyes = eye_centres(shapes)
    mean_shape = _EYES[0] + ((shapes - eyes[:, :1]) / np.diff(eyes) * np.diff(_EYES)).mean(axis=0)
    model = Landmarker(mean_shape, ((shapes - centres[:, None]) / sides[:, None]).mean(axis=0), [])

    owners = np.arange(len(images)).repeat(starts)
    dx, dy, zoom, tilt = np.random.default_rng(0).normal(size=(4, len(owners), 1)).clip(-2.5, 2.5)
    pose = sides[owners, None] * np.exp(0.14 * zoom + 0.17j * tilt)
    points = centres[owners, None] + pose * (model.box_shape + 0.06 * (dx + 1j * dy))
    for side, cell in stages:

        def describe(part: Array, side: int = side, cell: int = cell) -> Array:
            mean = mean_shape.tolist()
            return np.array(
                [_core.landmark_features(images[owners[i]], points[i].tolist(), mean, side, cell) for i in part]
            )

        parts = np.array_split(np.arange(len(owners)), max(1, len(owners) // 256))
        features = np.concatenate(map_parallel(describe, parts, None, progress, "Describing"))
        scales = np.array([[_core.fit_similarity(mean_shape.tolist(), shape.tolist())[0]] for shape in points])
        weights = _ridge(features, to_pairs((shapes[owners] - points) / scales).reshape(len(owners), -1))
        model.stages.append(Stage(side, cell, weights))
        points[:] += scales * to_points((features @ weights.T).reshape(len(owners), -1, 2))
    return model


def _ridge(features: Array, targets: Array) -> Array:
    """Weights as rows, rounded as the file stores them. The last feature is the constant, which is not shrunk."""
    mean = features.mean(axis=0, dtype=np.float64)
    centred = features[:, :-1] - mean[:-1].astype(np.float32)
    gram = (centred.T @ centred).astype(np.float64) + _RIDGE * len(features) * np.eye(centred.shape[1])
    slopes = linalg.solve(gram, centred.T @ targets.astype(np.float32), assume_a="pos").astype(np.float16)
    constant = targets.mean(axis=0) - mean[:-1] @ slopes
    return np.ascontiguousarray(np.vstack([slopes, constant]).T.astype(np.float16), np.float32)
