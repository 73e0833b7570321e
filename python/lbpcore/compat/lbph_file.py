"""The YAML model file of OpenCV's LBPH face recognizer."""

import re
from dataclasses import asdict, dataclass, field
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from lbpcore._arguments import Array, whole_number
from lbpcore.storage.files import FilePath, atomic_write, read_limited
from lbpcore.storage.layout import damage_named

MAX_FILE_BYTES = 2**32

_MAX_STRUCTURE = 2**26
ROOT = "opencv_lbphfaces"
_NUMBERS_A_LINE = 16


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
    _require_yaml_name(path)
    contents = read_limited(path, MAX_FILE_BYTES)
    with damage_named(path, "an LBPH model"):
        document = _parse(TextIOWrapper(BytesIO(contents), "utf-8-sig").read())
        return _model_from(document.get(ROOT, document))  # OpenCV before 3.3 wrote no root.


class _Loader(yaml.BaseLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("it has an alias, which OpenCV never writes")
        return super().compose_node(parent, index)


def _parse(text: str) -> Any:
    """Mappings, lists and strings. Nothing is constructed from tags."""
    # OpenCV's dialect has a directive and an escape of its own.
    text = re.sub(r"\A\s*%YAML.*", "", text)
    text = re.sub(r"\\(.)", lambda match: "'" if match[1] == "'" else match[0], text)
    # A face has 16,384 numbers or more. NumPy reads them a hundred times faster, so YAML sees only their place.
    lists: dict[str, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        lists[str(len(lists))] = match[2]
        return f"{match[1]} {len(lists) - 1}" + "\n" * match[2].count("\n")

    structure = re.sub(r"(?m)^( +data:)\s*\[([^][]*)\]", set_aside, text)
    if len(structure) - sum(each.count("\n") for each in lists.values()) > _MAX_STRUCTURE:
        raise ValueError(f"its text around the numbers is past the limit of {_MAX_STRUCTURE:,} characters")
    try:
        document = yaml.load(structure, _Loader)
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    if not isinstance(document, dict):
        raise ValueError("it is not a YAML mapping")
    node = document.get(ROOT, document)
    for matrix in [*(node["histograms"] or []), node["labels"]]:
        matrix["data"] = lists.pop(matrix["data"])
    return document


def _numbers(matrix: dict[str, str], count: int) -> Array:
    values = np.fromstring(matrix["data"].strip(), sep=",") if count else np.empty(0)
    if not len(values) == int(matrix["rows"]) * int(matrix["cols"]) == count:
        raise ValueError(f"a matrix has {len(values)} numbers where {count} belong")
    return values


def _model_from(node: dict[str, Any]) -> LbphModel:
    settings = LbphSettings(*(int(node[name]) for name in ("radius", "neighbors", "grid_x", "grid_y")))
    threshold = float(node.get("threshold", "0").lower().replace(".inf", "inf"))
    model = LbphModel(settings, threshold)
    if matrices := node["histograms"]:
        model.histograms = np.array(
            [_numbers(matrix, settings.length).clip(-2, 2).astype(np.float32) for matrix in matrices]
        )
    labels = _numbers(node["labels"], len(model.histograms))
    if not (np.all(np.abs(labels) <= 2**31) and np.array_equal(labels, labels.astype(np.int32))):
        raise ValueError("a label is not a 32-bit integer")
    if not np.all((model.histograms >= 0) & (model.histograms <= 1.001)):
        raise ValueError("a histogram has a value outside 0 to 1")
    model.labels = labels.astype(np.int32)
    model.label_info = {int(item["label"]): str(item["value"]) for item in node.get("labelsInfo") or []}
    return model


class _Quoted(str):
    """A user's text, which OpenCV must not take for a number or a structure."""

    __slots__ = ()


@dataclass
class _Matrix:
    rows: int
    cols: int
    dt: str
    data: int  # Its place among the lists that are written apart.


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)  # OpenCV needs a list indented under its key.


_Dumper.add_representer(_Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", str(text), '"'))
_Dumper.add_representer(
    _Matrix, lambda dumper, matrix: dumper.represent_mapping("tag:yaml.org,2002:opencv-matrix", asdict(matrix))
)


def write_lbph(path: FilePath, model: LbphModel) -> None:
    _require_yaml_name(path)
    count = len(model.labels)
    node = {
        "threshold": model.threshold,
        **asdict(model.settings),
        "histograms": [_Matrix(1, model.settings.length, "f", index) for index in range(count)],
        "labels": _Matrix(count, 1 if count else 0, "i", count),
        "labelsInfo": [{"label": label, "value": _Quoted(text)} for label, text in sorted(model.label_info.items())],
    }
    text = yaml.dump({ROOT: node}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**31)
    *heads, tail = re.split(r"(?m)(?<=  data: )\d+$", text)
    with atomic_write(path, durable=True, private=True) as file:
        file.write(b"%YAML:1.0\n---\n")
        for head, values in zip(heads, [*model.histograms, model.labels], strict=True):
            file.write(head.encode() + _listed(values))
        file.write(tail.encode())


def _listed(values: Array) -> bytes:
    distinct, places = np.unique(values, return_inverse=True)  # Histograms repeat a few values.
    words = np.array([str(value) for value in distinct], dtype=object)[places].tolist()
    lines = (", ".join(words[start : start + _NUMBERS_A_LINE]) for start in range(0, len(words), _NUMBERS_A_LINE))
    return b"[ %b ]" % ",\n          ".join(lines).encode()


def _require_yaml_name(path: FilePath) -> None:
    if Path(path).suffix.lower() in (".xml", ".json", ".gz"):
        raise ValueError(f"{path} names another of OpenCV's formats; only plain YAML is supported, as in model.yml")
