"""The `FaceVerifier`'s features, which need no training."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore.faces import EYES, SIDE
from lbpcore.faces.landmarks import MIRRORED, bundled_landmarker, eye_centres, to_pairs, to_points
from lbpcore.storage.layout import Entry

_STEP = 8
_RADII = {"none": 2.0, "slope": 1.0, "edges": 1.0, "soft_edges": 4.0, "spots": 2.0}  # For each filter.


@dataclass(frozen=True, eq=False)
class Description:
    """The arrays of the core's `FaceDescriptor`. A model keeps its own, so its templates never change."""

    layout: ClassVar = {
        "landmarker_shape": Entry(("points", 2)),
        "landmarker_stages": Entry(("stages", 2), kinds="i", may_be_empty=True),
        "landmarker_weights": Entry(("stages", "moves", "features"), may_be_empty=True),
        "shape": Entry(("points", 2)),
        "reach": Entry((1,)),
        "filters": Entry(("channels",), kinds="i"),
        "radii": Entry(("channels",)),
        "cells": Entry(("cells", 4), kinds="i"),
    }

    landmarker_shape: Array
    landmarker_stages: Array
    landmarker_weights: Array
    shape: Array
    reach: Array
    filters: Array
    radii: Array
    cells: Array

    def __getstate__(self) -> dict[str, Array]:
        return {name: value for name, value in vars(self).items() if name != "native"}

    @cached_property
    def native(self) -> _core.FaceDescriptor:
        stages = zip(self.landmarker_stages.tolist(), self.landmarker_weights.astype(np.float32), strict=True)
        return _core.FaceDescriptor(
            to_points(self.landmarker_shape).tolist(),
            [(side, cell, weights) for (side, cell), weights in stages],
            to_points(self.shape).tolist(),
            self.reach.item(),
            list(zip(map(_core.FaceFilter, self.filters.tolist()), self.radii.tolist(), strict=True)),
            self.cells.tolist(),
        )


@cache
def standard_description() -> Description:
    """Overlapping cells of 12 pixels on the left half, and 3x3 cells of 8 around each landmark there."""
    landmarker = bundled_landmarker()
    scale, shift = _core.fit_similarity(eye_centres(landmarker.mean_shape).tolist(), to_points(np.array(EYES)).tolist())
    points = scale * landmarker.mean_shape + shift
    shape = to_pairs((points + SIDE - 1 - points[MIRRORED].conj()) / 2)
    grid = [(x, y, 12, 12) for y in range(8, SIDE - 11, _STEP) for x in range(SIDE // 2 - 6, 15, -_STEP)]
    centres = (shape[:, None] + _STEP * (np.indices((3, 3)).reshape(2, 9).T - 1))[shape[:, 0] < SIDE / 2].reshape(-1, 2)
    around = [(x - 4, y - 4, 8, 8) for x, y in np.rint(centres).astype(int) if x <= SIDE / 2]
    return Description(
        to_pairs(landmarker.mean_shape),
        np.array([stage[:2] for stage in landmarker.stages], np.int64),
        np.array([stage.weights for stage in landmarker.stages], np.float16),
        shape,
        np.array([18.0]),
        np.array([getattr(_core.FaceFilter, name).value for name in _RADII], np.int64),
        np.array(list(_RADII.values())),
        np.array(grid + around, np.int64),
    )
