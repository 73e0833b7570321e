"""The model file: safetensors, with a JSON description and a checksum in its metadata."""

import hashlib
import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from lbpcore._arguments import Array
from lbpcore.io.files import FilePath, atomic_write

FORMAT_VERSION = 1


def write_model_file(path: FilePath, kind: str, values: dict[str, Any], arrays: dict[str, Array]) -> None:
    header: dict[str, Any] = {"format": FORMAT_VERSION, "kind": kind, "values": values}
    header["sha256"] = _checksum(header, arrays)
    with atomic_write(path, durable=True) as file:
        file.write(save(arrays, {"lbpcore": json.dumps(header, sort_keys=True)}))


def read_model_file(path: FilePath) -> tuple[str, dict[str, Any], dict[str, Array]]:
    """The kind, values and arrays that were written."""
    Path(path).open("rb").close()  # Its errors name the file and the cause, and those of safetensors do not.
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["lbpcore"])
            newer = header["format"] > FORMAT_VERSION
            arrays = {} if newer else {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or is not an lbpcore model") from error
    if newer:
        raise ValueError(
            f"{path} has format {header['format']}, and this lbpcore reads up to {FORMAT_VERSION}; upgrade it"
        )
    if header.pop("sha256", None) != _checksum(header, arrays):
        raise ValueError(f"{path} is damaged: its checksum does not match")
    return header["kind"], header["values"], arrays


def _checksum(header: dict[str, Any], arrays: dict[str, Array]) -> str:
    layout = {name: [array.dtype.name, array.shape] for name, array in arrays.items()}
    digest = hashlib.sha256(json.dumps([header, layout], sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].astype(arrays[name].dtype.newbyteorder("<"), copy=False).ravel().data)
    return digest.hexdigest()
