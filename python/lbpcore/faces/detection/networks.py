"""What the detectors that run from ONNX files share."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lbpcore._extras import import_extra
from lbpcore.storage.files import FilePath
from lbpcore.storage.onnx_file import open_session, read_onnx

_MULTIPLE = 32


def network_input(image: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A batch of one, with three channels first, padded with black to the multiple that the strides need."""
    height, width = image.shape[:2]
    batch = np.zeros((1, 3, height + -height % _MULTIPLE, width + -width % _MULTIPLE), np.float32)
    batch[0, :, :height, :width] = np.moveaxis(np.atleast_3d(image), -1, 0)
    return batch


def open_network(path: FilePath, network: str, outputs: tuple[str, ...]) -> Any:
    """A session for images of any size. The file must have these outputs, or it is not this network."""
    status = Path(path).stat()
    return _session(str(path), (status.st_ino, status.st_size, status.st_mtime_ns), network, outputs)


@lru_cache(maxsize=4)
def _session(name: str, _version: tuple[int, ...], network: str, outputs: tuple[str, ...]) -> Any:
    """The published files fix their input's size, so that is freed first."""
    data, onnx = read_onnx(name), import_extra("onnx", "face", network)
    try:
        model = onnx.load_from_string(data)
    except Exception as error:  # protobuf's own.
        raise ValueError(f"{name} is damaged, or is not an ONNX model") from error
    if not set(outputs) <= {each.name for each in model.graph.output}:
        raise ValueError(f"{name} is not a {network} model")
    weights = {each.name for each in model.graph.initializer}
    for end in (*model.graph.input, *model.graph.output):
        for axis in () if end.name in weights else end.type.tensor_type.shape.dim:
            axis.Clear()
    model.graph.ClearField("value_info")
    return open_session(name, model.SerializeToString())
