"""Saving and loading fitted models."""

from typing import Any, TypeAlias, get_args

import numpy as np
from sklearn.utils.validation import check_is_fitted

from lbpcore._arguments import Array
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.io.files import FilePath
from lbpcore.io.model_file import read_model_file, write_model_file
from lbpcore.learning.kmeans import KMeans
from lbpcore.learning.ksvd import KSVD
from lbpcore.verification.lbp_faces import LBPFaces

Model: TypeAlias = CoupledDictionary | KMeans | KSVD | LBPFaces

_KINDS: dict[str, type[Model]] = {kind.__name__: kind for kind in get_args(Model)}
_RUN_SETTINGS = ("n_threads", "progress")  # They belong to a run, not to the model.


def save(model: Model, path: FilePath) -> None:
    """Write a fitted model as a safetensors file. An earlier file is replaced only once the new one is whole."""
    kind = type(model).__name__
    if _KINDS.get(kind) is not type(model):
        raise TypeError(f"model must be one of {', '.join(_KINDS)}, not {kind}; the call is save(model, path)")
    check_is_fitted(model)
    arrays: dict[str, Array] = {}
    values: dict[str, Any] = {}
    for name, value in vars(model).items():
        if name in _RUN_SETTINGS or not (name.endswith("_") or name in model.get_params()):
            continue
        if isinstance(value, Pattern):
            values[name] = {"offsets": value.offsets, "mapping": value.mapping}
        elif isinstance(value, np.random.RandomState | np.random.Generator):
            values[name] = None
        elif name != "feature_names_in_" and np.ndim(value) > 0:
            arrays[name] = np.ascontiguousarray(value)
        else:
            values[name] = np.asarray(value).tolist()
    write_model_file(path, kind, values, arrays)


def load(path: FilePath) -> Model:
    """Read a model that `save` wrote. A damaged file, or one from a newer lbpcore, is a ValueError."""
    kind, values, arrays = read_model_file(path)
    if kind not in _KINDS:
        raise ValueError(f"{path} holds a {kind}, which this lbpcore does not know; upgrade it")
    if values.get("pattern") is not None:
        values["pattern"] = Pattern.from_offsets(**values["pattern"])
    if "feature_names_in_" in values:
        values["feature_names_in_"] = np.array(values["feature_names_in_"], dtype=object)
    state: dict[str, Any] = values | arrays
    model = _KINDS[kind](**{name: value for name, value in state.items() if not name.endswith("_")})
    for name, value in state.items():
        setattr(model, name, value)
    return model
