"""Reads the files of OpenCV's FileStorage: YAML, XML or JSON, with numbers as text or base64, and any of them gzipped.

Nearly all of such a file is the numbers of its matrices. They are taken out as it streams by, so that the library for
its syntax parses only the little that is left.
"""

import base64
import codecs
import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import yaml

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._runtime import require_memory
from lbpcore.images.folders import start_of

MAX_FILE_BYTES = 2**32

_MAX_STRUCTURE, _MAX_DEPTH, _MAX_NUMBERS = 2**26, 32, 2**28
_BLOCK_BYTES, _LONGEST_START = 2**20, 512
_BINARY_HEADER_BYTES = 24
_BINARY_TYPES = {b"f": "<f4", b"i": "<i4", b"d": "<f8"}


class Document(NamedTuple):
    root: Any
    """Dictionaries, lists and strings. A matrix's "data" is a key of `numbers`."""
    numbers: dict[str, Array]


def read_document(path: Path) -> Document:
    """The syntax is known by the contents, whatever the name."""
    try:
        with gzip.open(path) if start_of(path, 2) == b"\x1f\x8b" else path.open("rb") as file:
            start = file.read(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
            syntax = _SYNTAXES.get(start.lstrip()[:1], _YAML)
            structure, numbers = _without_numbers(start, file.read, syntax)
        return Document(syntax.parse(structure.decode()), numbers)
    except (gzip.BadGzipFile, EOFError, zlib.error, yaml.YAMLError, ElementTree.ParseError) as error:
        raise ValueError(getattr(error, "problem", None) or error) from error


class _Syntax(NamedTuple):
    start: re.Pattern[bytes]
    """Of a matrix's numbers. Its first group stays in the text, and its second matches if they are in base64."""
    end: Callable[[bytes, int, bool], tuple[int, int] | None]
    """Where the numbers from this place end, and where the text goes on, if that has been read."""
    parse: Callable[[str], Any]


def _without_numbers(text: bytes, read: Callable[[int], bytes], syntax: _Syntax) -> tuple[bytearray, dict[str, Array]]:
    structure, reader, at, total, held = bytearray(), _core.NumberReader(), 0, len(text), 0
    numbers: dict[str, Array] = {}
    while len(structure) <= _MAX_STRUCTURE:
        match = syntax.start.search(text, at)
        if match and (ends := syntax.end(text, match.end(), bool(match[2]))):
            structure += b"%b%b %d" % (text[at : match.start()], match[1], len(numbers))
            part, at = text[match.end() : ends[0]], ends[1]
            numbers[str(len(numbers))] = values = _narrowed(
                _binary(part) if match[2] else reader.read(part, _MAX_NUMBERS)
            )
            held += values.nbytes
            continue
        block = read(max(_BLOCK_BYTES, len(text) - at))
        if (total := total + len(block)) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")
        require_memory(2 * held, "holding the model")
        if match and not block:
            raise ValueError("it ends within a matrix")
        settled = match.start() if match else max(at, len(text) - _LONGEST_START * bool(block))
        structure += text[at:settled]
        text, at = text[settled:] + block, 0
        if not text and len(structure) <= _MAX_STRUCTURE:
            return structure, numbers
    raise ValueError(f"its text around the numbers is past the limit of {_MAX_STRUCTURE:,} bytes")


def _binary(text: bytes) -> Array:
    if not (data := base64.b64decode(text)):
        return np.empty(0)
    if (kind := data[:_BINARY_HEADER_BYTES].strip(b" \0").removeprefix(b"1")) not in _BINARY_TYPES:
        raise ValueError("a matrix in base64 has an unknown type")
    return np.frombuffer(data, _BINARY_TYPES[kind], offset=_BINARY_HEADER_BYTES)


def _narrowed(values: Array) -> Array:
    """As float32, unless that could round a whole number."""
    fits = values.size == 0 or (values.min() > -(2**24) and values.max() < 2**24)
    return values.astype(np.float32, copy=False) if fits else values


def _up_to(letter: bytes, text: bytes, start: int, skipped: int = 1) -> tuple[int, int] | None:
    return None if (end := text.find(letter, start)) < 0 else (end, end + skipped)


def _yaml_end(text: bytes, start: int, is_binary: bool) -> tuple[int, int] | None:
    """Base64 goes on until the line of the next key or item."""
    if not is_binary:
        return _up_to(b"]", text, start)
    if (key := text.find(b":", start)) < 0:
        return None
    end = max(start, text.rfind(b"\n", start, key if (item := text.find(b"-", start, key)) < 0 else item))
    return end, end


def _plain_escapes(text: str) -> str:
    """OpenCV escapes apostrophes, which neither YAML nor JSON allows."""
    return re.sub(r"\\(.)", lambda match: "'" if match[1] == "'" else match[0], text)


def _parse_yaml(text: str) -> Any:
    """From the parser's events, so that nothing is constructed from tags, and no depth can overflow the stack."""
    text = re.sub(r"\A\s*%YAML[^\r\n]*", "", _plain_escapes(text))
    # OpenCV leaves these letters in a string as they are, and YAML would refuse them or take them for line breaks.
    text = re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)
    return next(_yaml_nodes(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)), 0), None)


def _yaml_nodes(events: Iterator[Any], depth: int) -> Iterator[Any]:
    if depth > _MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    for event in events:
        if isinstance(event, yaml.ScalarEvent):
            yield event.value
        elif isinstance(event, yaml.CollectionStartEvent):
            items = list(_yaml_nodes(events, depth + 1))
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            yield dict(zip(items[::2], items[1::2], strict=True)) if is_mapping else items
        elif isinstance(event, yaml.CollectionEndEvent):
            return
        elif isinstance(event, yaml.AliasEvent):
            raise ValueError("it has an alias, which OpenCV never writes")


def _parse_json(text: str) -> Any:
    text = re.sub(r'(?m)^( *"\w+": )(-?\.Inf)', r'\1"\2"', _plain_escapes(text))
    return json.loads(text, parse_int=str, parse_float=str, strict=False)


def _parse_xml(text: str) -> Any:
    if "<!DOCTYPE" in text:
        raise ValueError("it has a document type, which OpenCV never writes")
    return _xml_node(ElementTree.fromstring(text.lstrip()))


def _xml_node(element: ElementTree.Element) -> Any:
    if len(element) == 0:
        text = (element.text or "").strip()
        return text[1:-1] if text.startswith('"') else text
    if element[0].tag == "_":
        return list(map(_xml_node, element))
    return {child.tag: _xml_node(child) for child in element}


_YAML = _Syntax(re.compile(rb"([\r\n] {1,100}data:)\s{0,100}(?:\[|(!!binary \|))"), _yaml_end, _parse_yaml)
_SYNTAXES = {
    b"<": _Syntax(
        re.compile(rb'(<data( type_id="binary")?>)'),
        lambda text, start, _: _up_to(b"<", text, start, skipped=0),
        _parse_xml,
    ),
    b"{": _Syntax(
        re.compile(rb'("data":)\s{0,100}(?:\[|("\$base64\$))'),
        lambda text, start, is_binary: _up_to(b'"' if is_binary else b"]", text, start),
        _parse_json,
    ),
}
