"""An estimator as the plain values and arrays that a model file holds.

A class's `layout` describes the attributes that it needs. Its `parts` may name attributes that are dataclasses of
arrays, each with a `layout` of its own, which are stored as "attribute.field". Its `migrated` may bring the entries of
an earlier format up to date.
"""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any, TypeAlias, TypeVar

import numpy as np

from lbpcore._arguments import Array
from lbpcore.descriptors.pattern import Pattern
from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import check_layout, damage_named
from lbpcore.storage.model_file import Contents, read_model_file

State: TypeAlias = tuple[dict[str, Any], dict[str, Array]]
_Model = TypeVar("_Model")

_RUN_SETTINGS = ("memory_limit", "n_threads", "progress")  # They belong to a run, not to the model.


def arrays_of(part: Any) -> dict[str, Array]:
    return {field.name: np.ascontiguousarray(getattr(part, field.name)) for field in fields(part)}


class NativePart:
    """A dataclass of arrays that keeps the core's copy of itself, which a pickle must leave out."""

    def __getstate__(self) -> dict[str, Array]:
        return arrays_of(self)


def named_arrays(attribute: str, part: Any) -> dict[str, Array]:
    """Under the names that they have in a file."""
    return {f"{attribute}.{field}": array for field, array in arrays_of(part).items()}


def pattern_values(pattern: Pattern) -> dict[str, Any]:
    """The arguments of `Pattern.from_offsets`."""
    return {"offsets": pattern.offsets, "mapping": pattern.mapping}


def state_of(model: Any) -> State:
    arrays: dict[str, Array] = {}
    values: dict[str, Any] = {}
    for name, value in vars(model).items():
        if name in _RUN_SETTINGS or not (name.endswith("_") or name in model.get_params()):
            continue
        if isinstance(value, Pattern):
            values[name] = pattern_values(value)
        elif value is None or isinstance(value, np.random.RandomState | np.random.Generator):
            values[name] = None
        elif name in getattr(model, "parts", ()):
            arrays |= named_arrays(name, value)
        elif name != "feature_names_in_" and np.ndim(value) > 0:
            arrays[name] = np.ascontiguousarray(value)
        else:
            values[name] = np.asarray(value).tolist()
    return values, arrays


def load_model(
    path: FilePath, kinds: Iterable[type[_Model]], expected: str, contents: Contents | None = None
) -> _Model:
    """The model in a file, which must be of one of `kinds`. `expected` names those for the error."""
    kind, values, arrays = contents or read_model_file(path)
    if kind == "Checkpoint":
        raise ValueError(f"{path} is a checkpoint, not a model; run its fit again to finish it")
    known = {each.__name__: each for each in kinds}
    if kind not in known:
        raise ValueError(f"{path} holds a {kind[:80]}, not {expected}")
    with damage_named(path):
        return restore(known[kind], values, arrays)


def restore(kind: type[_Model], values: dict[str, Any], arrays: dict[str, Array]) -> _Model:
    state: dict[str, Any] = values | arrays
    if hidden := [name for name in state if name.startswith("__")]:
        raise ValueError(f"it has an entry {hidden[0]!r}")
    if migrated := getattr(kind, "migrated", None):
        state = migrated(state)
    sizes: dict[str, int] = {}
    check_layout(kind.layout, state, sizes)  # type: ignore[attr-defined]
    if state.get("pattern") is not None:
        state["pattern"] = Pattern.from_offsets(**state["pattern"])
    if "feature_names_in_" in state:
        state["feature_names_in_"] = np.array(state["feature_names_in_"], dtype=object)
    for name, part in getattr(kind, "parts", {}).items():
        if state.get(name, True) is not None or not getattr(part, "optional", False):
            own = {field.name: state.pop(f"{name}.{field.name}") for field in fields(part)}
            check_layout(part.layout, own, sizes)
            state[name] = part(**own)

    model = kind(**{name: value for name, value in state.items() if not name.endswith("_")})
    for name, value in state.items():
        setattr(model, name, value)
    return model
