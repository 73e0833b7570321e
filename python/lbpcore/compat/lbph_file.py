"""The model file of OpenCV's LBPH face recognizer."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lbpcore._arguments import Array, whole_number
from lbpcore.compat.storage_reading import MAX_FILE_BYTES, read_document
from lbpcore.compat.storage_writing import write_document
from lbpcore.storage.files import FilePath, check_regular, check_size
from lbpcore.storage.layout import damage_named

ROOT = "opencv_lbphfaces"


@dataclass(frozen=True)
class LbphSettings:
    """The defaults are OpenCV's."""

    radius: int = 1
    neighbors: int = 8
    grid_x: int = 8
    grid_y: int = 8

    def __post_init__(self) -> None:
        for name, most in (("radius", 1024), ("neighbors", 16), ("grid_x", 4096), ("grid_y", 4096)):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least=1, most=most))

    @property
    def length(self) -> int:
        """Of one face's histograms together."""
        return self.grid_x * self.grid_y << self.neighbors


@dataclass
class LbphModel:
    settings: LbphSettings
    threshold: float
    histograms: Array = field(default_factory=lambda: np.empty((0, 0), np.float32))
    labels: Array = field(default_factory=lambda: np.empty(0, np.int32))
    label_info: dict[int, str] = field(default_factory=dict)


def read_lbph(path: FilePath) -> LbphModel:
    """A threshold of 0 means that the file has none."""
    check_regular(path)
    check_size(path, MAX_FILE_BYTES)
    with damage_named(path, "an LBPH model"):
        root, numbers = read_document(Path(path))
        if not isinstance(root, dict):
            raise ValueError("it is not a mapping in YAML, XML or JSON")
        return _model_from(root.get(ROOT, root), numbers)  # OpenCV before 3.3 wrote no root.


def _model_from(node: dict[str, Any], numbers: dict[str, Array]) -> LbphModel:
    def take(matrix: dict[str, str], count: int) -> Array:
        values = numbers.pop(matrix["data"])
        if not len(values) == int(matrix["rows"]) * int(matrix["cols"]) == count:
            raise ValueError(f"a matrix has {len(values)} numbers where {count} belong")
        return values

    settings = LbphSettings(*(int(node[name]) for name in ("radius", "neighbors", "grid_x", "grid_y")))
    threshold = float(node.get("threshold", "0").lower().replace(".inf", "inf"))
    model = LbphModel(settings, threshold)
    if rows := [take(matrix, settings.length) for matrix in node["histograms"] or []]:
        if not all(row.min() >= 0 and row.max() <= 1.001 for row in rows):
            raise ValueError("a histogram has a value outside 0 to 1")
        model.histograms = np.empty((len(rows), settings.length), np.float32)
        for place in reversed(range(len(rows))):  # Each row is let go as it is copied.
            model.histograms[place] = rows.pop()
    labels = take(node["labels"], len(model.histograms)).astype(float)
    if not (np.all(np.abs(labels) <= 2**31) and np.array_equal(labels, labels.astype(np.int64).astype(np.int32))):
        raise ValueError("a label is not a 32-bit integer")
    model.labels = labels.astype(np.int32)
    model.label_info = {int(item["label"]): str(item["value"]) for item in node.get("labelsInfo") or []}
    return model


def write_lbph(path: FilePath, model: LbphModel) -> None:
    node = {
        "threshold": model.threshold,
        **asdict(model.settings),
        "histograms": list(model.histograms[:, None]),
        "labels": model.labels.reshape(len(model.labels), min(1, len(model.labels))),
        "labelsInfo": [{"label": label, "value": text} for label, text in sorted(model.label_info.items())],
    }
    write_document(path, {ROOT: node})
