"""A `FaceVerifier`'s entries in the other forms that they come in: format 1, and the bytes that C++ reads."""

from typing import Any

import numpy as np

from lbpcore import _core
from lbpcore.faces.landmarks import bundled_landmarker
from lbpcore.storage.model_state import State, named_arrays

_VALUES = {"n_components": int, "learn_metric": bool, "threshold_": float}


def from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    """Entries that give the same templates. Those of a later format come back as they are."""
    if "description_.landmarker_shape" not in state:
        return state
    state = dict(state)
    shape, sizes, weights = (state.pop(f"description_.landmarker_{name}") for name in ("shape", "stages", "weights"))
    points, cells = len(shape), len(state["description_.cells"])
    if not 2 <= points <= 1000 or len(sizes) > 100 or cells == 0:
        raise ValueError("its landmarker or its cells are misshapen")
    return state | {
        "landmarker_.mean_shape": shape,
        "landmarker_.box_shape": shape,  # It was never started from a box.
        "landmarker_.sizes": sizes,
        "landmarker_.anchors": np.tile(np.arange(points), (len(sizes), 1)),
        "landmarker_.weights": weights,
        "landmarker_.modes": np.tile(np.eye(2 * points, dtype=np.float32), (len(sizes), 1, 1)),
        "description_.first_stage": np.array([0]),
        "description_.give": np.array([0.03]),
        "description_.turn": np.zeros(points),
        "description_.skips_black": np.array([0]),
        "projection_.usual": np.zeros((cells, len(state["projection_.cell_weights"]) // cells), np.float32),
        "calibration_": None,
    }


def state_as_bytes(state: State) -> bytes:
    """What the core's `FaceModel` reads. It aligns faces as this release does, whichever release trained the model."""
    values, arrays = state
    aligner = named_arrays("aligner", bundled_landmarker())
    if not np.array_equal(aligner["aligner.weights"], arrays["landmarker_.weights"]):
        arrays = arrays | aligner
    return _core.model_to_bytes(
        arrays | {name: np.array([values[name]]) for name in _VALUES if values[name] is not None}
    )


def state_in_bytes(contents: bytes) -> State:
    """The reverse, for the bundled model."""
    arrays = {}
    for name, (array, is_integer) in _core.model_from_bytes(contents).items():
        arrays[name] = (
            array.astype(np.int8 if np.abs(array).max(initial=0) <= 127 else np.int64) if is_integer else array
        )
        arrays[name].flags.writeable = False
    return {name: kind(arrays.pop(name).item()) for name, kind in _VALUES.items()}, arrays
