"""Writes files that OpenCV's FileStorage reads, in the syntax that their name asks for, as OpenCV would."""

import base64
import gzip
import json
import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np
import yaml

from lbpcore._arguments import Array
from lbpcore.storage.files import FilePath, atomic_write
from lbpcore.storage.numbers import as_words

_NUMBERS_A_LINE, _BASE64_LINE = 16, 64
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_XML_ESCAPES = {'"': "&quot;", "'": "&apos;", "\n": "&#x0a;", "\r": "&#x0d;", "\t": "&#x09;"}
_CONTROLS = "[\x00-\x08\x0b\x0c\x0e-\x1f]"


def write_document(path: FilePath, root: dict[str, Any]) -> None:
    """Of dictionaries, lists, numbers, strings, and matrices of float32 or int32. Only its owner can read the file.

    The name may end in .xml or .json, then in .gz, and then in "?base64". Any other is YAML.
    """
    name = os.fspath(path).removesuffix("?base64")
    is_binary, plain = name != os.fspath(path), name.lower().removesuffix(".gz")
    syntax = _XML if plain.endswith(".xml") else _JSON if plain.endswith(".json") else _YAML
    # OpenCV has a dialect of its own for floats, strings and numbers, so the library writes a marker for each.
    values: list[Any] = []
    pieces = re.split(r'"?marker(\d+)"?', syntax.dump(_with_markers(root, values, syntax is _XML and is_binary)))
    with (
        atomic_write(name, durable=True, private=True) as draft,
        gzip.GzipFile("", "wb", 3, draft) if plain != name.lower() else nullcontext(draft) as file,
    ):
        for place, piece in enumerate(pieces):
            file.write((_text_of(values[int(piece)], syntax, is_binary) if place % 2 else piece).encode())


class _Syntax(NamedTuple):
    dump: Callable[[dict[str, Any]], str]
    quote: Callable[[str], str]
    separator: str
    listed: str
    binary: str
    """These two are formats."""
    wraps_base64: bool = True


class _Matrix(dict[str, Any]):
    pass


class _Binary(str):
    __slots__ = ()


def _with_markers(node: Any, values: list[Any], tags_binary: bool) -> Any:
    if isinstance(node, dict):
        return {name: _with_markers(each, values, tags_binary) for name, each in node.items()}
    if isinstance(node, list):
        return [_with_markers(each, values, tags_binary) for each in node]
    if isinstance(node, int):
        return node
    values.append(node)
    marker = f"marker{len(values) - 1}"
    if not isinstance(node, np.ndarray):
        return marker
    data = _Binary(marker) if tags_binary and node.size else marker
    return _Matrix(rows=node.shape[0], cols=node.shape[1], dt=node.dtype.kind, data=data)


def _text_of(value: float | str | Array, syntax: _Syntax, is_binary: bool) -> str:
    if isinstance(value, str):
        if syntax is not _YAML and re.search(_CONTROLS, value):
            raise ValueError(f"{value!r} has a control character, which only a YAML file can hold")
        return f'"{syntax.quote(value)}"'
    if not isinstance(value, np.ndarray):
        return repr(value).replace("inf", ".Inf")
    indent = "\n" + " " * 10
    if is_binary and value.size:
        header = f"1{value.dtype.kind}".ljust(24).encode()
        text = base64.b64encode(header + value.astype(value.dtype.newbyteorder("<")).tobytes()).decode()
        lines = (indent + text[start : start + _BASE64_LINE] for start in range(0, len(text), _BASE64_LINE))
        return syntax.binary.format("".join(lines) if syntax.wraps_base64 else text)
    words, gap = as_words(value.ravel()), syntax.separator
    lines = (f"{gap} ".join(words[start : start + _NUMBERS_A_LINE]) for start in range(0, len(words), _NUMBERS_A_LINE))
    return syntax.listed.format((gap + indent).join(lines))


def _with_backslashes(text: str) -> str:
    return re.sub(_CONTROLS, lambda match: f"\\x{ord(match[0]):02x}", text.translate(str.maketrans(_ESCAPES)))


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)  # OpenCV needs a list indented under its key.


_Dumper.add_representer(
    _Matrix, lambda dumper, matrix: dumper.represent_mapping("tag:yaml.org,2002:opencv-matrix", matrix)
)


def _dump_yaml(root: dict[str, Any]) -> str:
    return "%YAML:1.0\n---\n" + yaml.dump(root, Dumper=_Dumper, sort_keys=False)


def _dump_json(root: dict[str, Any]) -> str:
    return re.sub(r'( *)"rows":', r'\1"type_id": "opencv-matrix",\n\g<0>', json.dumps(root, indent=2)) + "\n"


def _dump_xml(root: dict[str, Any]) -> str:
    ElementTree.indent(top := _element("opencv_storage", root))
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(top, "unicode", short_empty_elements=False)}\n'


def _element(tag: str, node: Any) -> ElementTree.Element:
    kind = "opencv-matrix" if isinstance(node, _Matrix) else "binary" if isinstance(node, _Binary) else None
    element = ElementTree.Element(tag, {"type_id": kind} if kind else {})
    if isinstance(node, dict | list):
        children = node.items() if isinstance(node, dict) else (("_", each) for each in node)
        element.extend([_element(*child) for child in children])
    else:
        element.text = str(node)
    return element


_YAML = _Syntax(_dump_yaml, _with_backslashes, ",", "[ {} ]", "!!binary |{}")
_JSON = _Syntax(_dump_json, _with_backslashes, ",", "[ {} ]", '"$base64${}"', wraps_base64=False)
_XML = _Syntax(_dump_xml, lambda text: escape(text, _XML_ESCAPES), "", "{}", "{}\n")
