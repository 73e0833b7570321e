"""A model in the forms that C++ reads."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from lbpcore.models import load
from lbpcore.storage.files import atomic_write, check_not_inputs
from lbpcore.storage.model_state import state_of
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.formats import state_as_bytes
from lbpcore.verification.gallery import Gallery
from lbpcore.workflows.outputs import check_writable

FACE_MODEL = "verifier.lbpface"


def export_model(model: str, output: Path, force: bool) -> dict[str, Any]:
    """Writes the arrays of a model's file, or of the bundled "verifier", and returns what model.json holds.

    A `FaceVerifier` is also written as one file, for the core's `FaceModel`.
    """
    loaded = FaceVerifier.pretrained() if model == "verifier" and not Path(model).is_file() else load(model)
    if isinstance(loaded, Gallery):
        raise ValueError(f"{model} is a gallery, not a model")
    values, arrays = state_of(loaded)
    whole = {output / FACE_MODEL: state_as_bytes((values, arrays))} if isinstance(loaded, FaceVerifier) else {}
    files = {
        output / f"{name.rstrip('_')}.npy": np.ascontiguousarray(
            array, np.float32 if array.dtype == np.float16 else None
        )
        for name, array in arrays.items()
    }
    check_not_inputs(targets := [*files, *whole, output / "model.json"], [Path(model)])
    for path in targets:
        if path.parent != output:
            raise ValueError(f"{model} has an array whose name is a path")
        check_writable(path, force)
    for path, array in files.items():
        with atomic_write(path) as file:
            np.save(file, array)
    for path, contents in whole.items():
        with atomic_write(path) as file:
            file.write(contents)
    layout = {path.name: {"type": array.dtype.name, "shape": array.shape} for path, array in files.items()}
    result = {
        "kind": type(loaded).__name__,
        "values": values,
        "arrays": layout,
        "face_model": FACE_MODEL if whole else None,
    }
    with atomic_write(output / "model.json") as file:
        file.write(json.dumps(result, indent=2).encode())
    return result
