"""A model as plain arrays, for C++."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from lbpcore.models import load
from lbpcore.storage.files import atomic_write
from lbpcore.storage.model_state import arrays_of, state_of
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.gallery import Gallery
from lbpcore.workflows.outputs import check_not_inputs, check_writable


def export_model(model: str, output: Path, force: bool) -> dict[str, Any]:
    """Writes the arrays of a model's file, or of the bundled "verifier", and returns what model.json holds."""
    loaded = FaceVerifier.pretrained() if model == "verifier" and not Path(model).is_file() else load(model)
    if isinstance(loaded, Gallery):
        raise ValueError(f"{model} is a gallery, not a model")
    values, arrays = state_of(loaded)
    if isinstance(loaded, FaceVerifier):
        cells, whole = loaded.projection_.native
        arrays = arrays_of(loaded.description_) | {"projection_cells": cells, "projection_whole": whole}
    files = {
        output / f"{name.rstrip('_')}.npy": np.ascontiguousarray(
            array, np.float32 if array.dtype == np.float16 else None
        )
        for name, array in arrays.items()
    }
    check_not_inputs(targets := [*files, output / "model.json"], [Path(model)])
    for path in targets:
        if path.parent != output:
            raise ValueError(f"{model} has an array whose name is a path")
        check_writable(path, force)
    for path, array in files.items():
        with atomic_write(path) as file:
            np.save(file, array)
    layout = {path.name: {"type": array.dtype.name, "shape": array.shape} for path, array in files.items()}
    result = {"kind": type(loaded).__name__, "values": values, "arrays": layout}
    with atomic_write(output / "model.json") as file:
        file.write(json.dumps(result, indent=2).encode())
    return result
