"""The `FaceVerifier`'s features, which need no training."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import ClassVar

import numpy as np

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore.faces import EYES, LANDMARKS, SIDE
from lbpcore.faces.landmarks import MIRRORED, Landmarker, Points, bundled_landmarker, eye_centres, to_pairs, to_points
from lbpcore.storage.layout import Entry
from lbpcore.storage.model_state import named_arrays

_STEP = 8
_RADII = {"none": 2, "slope": 1, "edges": 1, "soft_edges": 4, "spots": 2, "side_slope": 3, "patches": 3}
_KEY_POINTS = 7  # The corners of the eyes and the mouth, and the base of the nose.
_ODDS_PER_TURN = 1.3


@dataclass(frozen=True, eq=False)
class Description:
    """The arrays of the core's `FaceDescriptor`. A model keeps its own, so its templates never change."""

    layout: ClassVar = {
        "first_stage": Entry((1,), kinds="i"),
        "shape": Entry(("points", 2)),
        "reach": Entry((1,)),
        "give": Entry((1,)),
        "turn": Entry(("points",)),
        "skips_black": Entry((1,), kinds="i"),
        "filters": Entry(("channels",), kinds="i"),
        "radii": Entry(("channels",)),
        "cells": Entry(("cells", 4), kinds="i"),
    }

    first_stage: Array
    """An aligned face does not need the landmarker's coarsest stages."""
    shape: Array
    reach: Array
    give: Array
    turn: Array
    skips_black: Array
    filters: Array
    radii: Array
    cells: Array


@lru_cache(maxsize=8)
def native_descriptor(landmarker: Landmarker, description: Description) -> _core.FaceDescriptor:
    return _core.FaceDescriptor(named_arrays("landmarker_", landmarker) | named_arrays("description_", description))


@cache
def frontal_shape() -> Points:
    """Where the landmarks of an average face lie when it faces the camera and is aligned."""
    mean_shape = to_points(bundled_landmarker().mean_shape)
    scale, shift = _core.fit_similarity(eye_centres(mean_shape).tolist(), to_points(np.array(EYES)).tolist())
    points = scale * mean_shape + shift
    return np.asarray((points + SIDE - 1 - points[MIRRORED].conj()) / 2)


def turn_weights() -> Array:
    """Weights for the x of each landmark, whose sum is 0 for a frontal face, and 1 with the nose at the right ear."""
    nose, left, right = map(
        LANDMARKS.index, ("tip of the nose", "outline, by the left ear", "outline, by the right ear")
    )
    weights = np.zeros(len(LANDMARKS))
    weights[[nose, left, right]] = 2, -1, -1
    return np.asarray(weights / (frontal_shape()[right] - frontal_shape()[left]).real)


def head_turns(faces: Array) -> Array:
    """That sum for each aligned face."""
    landmarker, start = bundled_landmarker().native, frontal_shape().tolist()
    points = np.reshape([landmarker.refine(face, start) for face in faces], (len(faces), len(start)))
    return np.asarray(points.real @ turn_weights())


@cache
def standard_description() -> Description:
    """Overlapping cells of 12 pixels on the left half, and 3x3 cells of 8 around each key point there."""
    shape = to_pairs(frontal_shape())
    grid = [(x, y, 12, 12) for y in range(0, SIDE - 11, _STEP) for x in range(SIDE // 2 - 6, 5, -_STEP)]
    keys = shape[:_KEY_POINTS][shape[:_KEY_POINTS, 0] < SIDE / 2]
    centres = (keys[:, None] + _STEP * (np.indices((3, 3)).reshape(2, 9).T - 1)).reshape(-1, 2)
    around = [(x - 4, y - 4, 8, 8) for x, y in np.rint(centres).astype(int) if x <= SIDE / 2]
    return Description(
        first_stage=np.array([1]),
        shape=shape.astype(np.float32),
        reach=np.array([16], np.float32),
        give=np.array([0.05], np.float32),
        turn=(_ODDS_PER_TURN * turn_weights()).astype(np.float32),
        skips_black=np.array([1]),
        filters=np.array([getattr(_core.FaceFilter, name).value for name in _RADII]),
        radii=np.array(list(_RADII.values()), np.float32),
        cells=np.array(grid + around),
    )


def standard_features(faces: Array, run: _core.Execution) -> Array:
    """Of shape (faces, cells, bins)."""
    description = standard_description()
    rows = _core.face_features(faces, native_descriptor(bundled_landmarker(), description), run)
    return rows.reshape(len(rows), len(description.cells), rows.shape[1] // len(description.cells))
