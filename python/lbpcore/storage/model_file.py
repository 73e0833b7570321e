"""The model file: safetensors, with a JSON description and a checksum in its metadata."""

import hashlib
import json
import os
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, load_file, save

from lbpcore._arguments import Array
from lbpcore._runtime import require_memory
from lbpcore.storage.files import FilePath, atomic_write, check_regular
from lbpcore.storage.sealed_file import is_sealed, read_sealed, sealed_chunks

FORMAT_VERSIONS = {"FaceVerifier": 2, "Gallery": 2, "LBPFaces": 2}
"""The format in which each kind of file is written, where that is not 1. All earlier ones are read too."""
_MAX_HEADER_BYTES = 100_000_000  # safetensors reads no more.
Contents: TypeAlias = tuple[str, dict[str, Any], dict[str, Array]]
"""A file's kind, values and arrays."""


def write_model_file(
    path: FilePath,
    kind: str,
    values: dict[str, Any],
    arrays: dict[str, Array],
    private: bool = False,
    key: bytes | None = None,
) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}  # safetensors ignores strides.
    header: dict[str, Any] = {"format": _format_of(kind), "kind": kind, "values": values}
    header["sha256"] = _checksum(header, arrays)
    text = json.dumps(header, sort_keys=True)
    _check_header(path, len(json.dumps(text)) + 1000 * len(arrays))
    with atomic_write(path, durable=True, private=private) as file:
        contents = save(arrays, {"lbpcore": text})
        file.writelines(sealed_chunks([contents], key) if key else [contents])


def is_model_file(path: FilePath) -> bool:
    """Whether it starts as one does, with a length of eight bytes and then JSON."""
    check_regular(path)
    with Path(path).open("rb") as file:
        return file.read(9)[8:] == b"{"


def read_model_file(path: FilePath, key: bytes | None = None) -> Contents:
    """`key` is needed only if the file is sealed."""
    unsealed = read_sealed(path, key) if is_sealed(path) else None
    # This opens the file first because its errors name the file and the cause, and those of safetensors do not.
    with Path(path).open("rb") if unsealed is None else BytesIO(unsealed) as file:
        header_bytes, size = int.from_bytes(file.read(8), "little"), file.seek(0, os.SEEK_END)
        if header_bytes < size:
            _check_header(path, header_bytes)
            require_memory(size, f"reading {path}")
        file.seek(8)
        text = file.read(header_bytes if header_bytes < size else 0)
    try:
        header = json.loads(json.loads(text)["__metadata__"]["lbpcore"])
        newest = _format_of(header.get("kind"))
        newer = header["format"] > newest
        arrays = {} if newer else load_file(path) if unsealed is None else load(unsealed)
    except (SafetensorError, KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or is not an lbpcore model") from error
    if newer:
        raise ValueError(f"{path} has format {header['format']}, and this lbpcore reads up to {newest}; upgrade it")
    if header.pop("sha256", None) != _checksum(header, arrays):
        raise ValueError(f"{path} is damaged: its checksum does not match")
    if not (isinstance(header.get("kind"), str) and isinstance(header.get("values"), dict)):
        raise ValueError(f"{path} is damaged: it lacks its kind or its values")
    return header["kind"], header["values"], arrays


def _format_of(kind: object) -> int:
    return FORMAT_VERSIONS.get(str(kind), 1)


def _check_header(path: FilePath, size: int) -> None:
    if size > _MAX_HEADER_BYTES:
        raise ValueError(f"the metadata of {path} is larger than the limit of {_MAX_HEADER_BYTES:,} bytes")


def _checksum(header: dict[str, Any], arrays: dict[str, Array]) -> str:
    layout = {name: [array.dtype.name, array.shape] for name, array in arrays.items()}
    digest = hashlib.sha256(json.dumps([header, layout], sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].astype(arrays[name].dtype.newbyteorder("<"), copy=False).ravel().data)
    return digest.hexdigest()
