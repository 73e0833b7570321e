"""Trains the landmarker on labelled faces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.ndimage import distance_transform_edt

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore._runtime import Progress
from lbpcore.faces.degradation import Random, spoiled, tight_frame
from lbpcore.faces.landmarks import MIRRORED, Landmarker, Points, eye_centres, to_pairs, to_points


class Stage(NamedTuple):
    side: int
    """Of the warped face."""
    cell: int
    anchors: tuple[int, ...]
    """Indices into `LANDMARKS`. Every stage has as many."""


_SPREAD = (0, 3, 5, 6, 9, 10, 21, 22, 25, 26, 29, 30)
_INNER = (0, 1, 2, 3, 5, 6, 11, 12, 17, 18, 31, 34)
_OUTER = (7, 8, 13, 14, 4, 21, 22, 23, 24, 32, 33, 35)
STAGES = (
    Stage(52, 7, _SPREAD),
    Stage(56, 6, _SPREAD),
    Stage(72, 7, _SPREAD),
    Stage(80, 6, _INNER),
    Stage(96, 7, _OUTER),
    Stage(112, 6, _INNER),
)
"""From coarse to fine."""

_EYES = np.array([0.35 + 0.34j, 0.65 + 0.34j])
_MODES = 26
_RIDGE = 0.003  # For each example.
_SPOILED_SHARE, _CUT_SHARE = 0.3, 0.2


def train_landmarker(
    images: Sequence[Array],
    boxes: Array,
    shapes: Points,
    starts: int = 3,
    stages: Sequence[Stage] = STAGES,
    progress: Progress = None,
) -> Landmarker:
    """Each face and its mirror image are approached from `starts` boxes, shifted, scaled and turned at random.

    For some of those the photo is spoiled, or is cut within the face.
    """
    centres, sides = to_points(boxes[:, :2] + boxes[:, 2:] / 2), np.sqrt(boxes[:, 2] * boxes[:, 3])
    right_edges = np.array([image.shape[1] - 1 for image in images])
    images = [*images, *(np.ascontiguousarray(image[:, ::-1]) for image in images)]
    shapes = np.concatenate([shapes, (right_edges[:, None] - shapes.conj())[:, MIRRORED]])
    centres, sides = np.concatenate([centres, right_edges - centres.conj()]), np.tile(sides, 2)

    eyes = eye_centres(shapes)
    mean_shape = _EYES[0] + ((shapes - eyes[:, :1]) / np.diff(eyes) * np.diff(_EYES)).mean(axis=0)
    box_shape = ((shapes - centres[:, None]) / sides[:, None]).mean(axis=0)

    owners = np.arange(len(images)).repeat(starts)
    parts = np.array_split(np.arange(len(owners)), max(1, len(owners) // 256))

    def vary(part: Array) -> list[Array]:
        return [_varied(images[owners[i]], eyes[owners[i]], np.random.default_rng(i)) for i in part]

    examples = [image for part in map_parallel(vary, parts, None, progress, "Varying") for image in part]
    dx, dy, zoom, tilt = np.random.default_rng(0).normal(size=(4, len(owners), 1)).clip(-2.5, 2.5)
    pose = sides[owners, None] * np.exp(0.14 * zoom + 0.17j * tilt)
    points = centres[owners, None] + pose * (box_shape + 0.06 * (dx + 1j * dy))
    learnt, mean = [], mean_shape.tolist()
    for stage in stages:

        def describe(part: Array, stage: Stage = stage) -> Array:
            return np.array([_core.landmark_features(examples[i], points[i].tolist(), mean, *stage) for i in part])

        features = np.concatenate(map_parallel(describe, parts, None, progress, "Describing"))
        scales = np.array([[_core.fit_similarity(mean, shape.tolist())[0]] for shape in points])
        weights, modes = _regression(features, to_pairs((shapes[owners] - points) / scales).reshape(len(owners), -1))
        learnt.append((weights, modes))
        points[:] += scales * to_points((features @ weights.T @ modes).reshape(len(owners), -1, 2))
    return Landmarker(
        to_pairs(mean_shape).astype(np.float32),
        to_pairs(box_shape).astype(np.float32),
        np.array([stage[:2] for stage in stages]),
        np.array([stage.anchors for stage in stages]),
        *map(np.array, zip(*learnt, strict=True)),
    )


def _varied(image: Array, eyes: Points, rng: Random) -> Array:
    if rng.random() < _SPOILED_SHARE:
        image = spoiled(image, rng)
    if rng.random() >= _CUT_SHARE:
        return image
    inside = tight_frame(image.shape, eyes, rng)
    # The landmarker meets an edge that repeats in a photo, and black beyond the edge in an aligned face.
    if rng.random() < 0.5:
        return np.asarray(image * inside)
    return np.asarray(image[tuple(distance_transform_edt(~inside, return_distances=False, return_indices=True))])


def _regression(features: Array, targets: Array) -> tuple[Array, Array]:
    """Reduced-rank ridge regression: int8 weights and their modes. The last feature and mode are the constant."""
    mean = features.mean(axis=0, dtype=np.float64)
    centred = features[:, :-1] - mean[:-1].astype(np.float32)
    gram = (centred.T @ centred).astype(np.float64) + _RIDGE * len(features) * np.eye(centred.shape[1])
    products = centred.T @ targets.astype(np.float32)
    slopes = linalg.solve(gram, products, assume_a="pos")
    directions = linalg.eigh(slopes.T @ products)[1][:, -_MODES:].T
    rows = directions @ slopes.T
    steps = np.abs(rows).max(axis=1, keepdims=True) / 127
    weights, modes = np.rint(rows / steps), directions * steps
    constant = targets.mean(axis=0) - weights @ mean[:-1] @ modes
    return linalg.block_diag(weights, 1).astype(np.int8), np.vstack([modes, constant]).astype(np.float32)
