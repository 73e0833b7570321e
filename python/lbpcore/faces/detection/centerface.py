"""CenterFace (Xu and others, 2019), from an ONNX file that the user names."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lbpcore._extras import import_extra
from lbpcore.faces.detection.detectors import Face
from lbpcore.storage.files import FilePath
from lbpcore.storage.onnx_file import open_session, read_onnx

_STRIDE = 4  # Of its maps.
_MULTIPLE = 32


@dataclass(frozen=True)
class CenterFaceDetector:
    """A network that finds profiles and small faces too. It takes grey or RGB."""

    model: FilePath
    threshold: float = 0.3

    def __call__(self, image: NDArray[np.uint8], /) -> list[Face]:
        from scipy.ndimage import maximum_filter

        height, width = image.shape[:2]
        batch = np.zeros((1, 3, height + -height % _MULTIPLE, width + -width % _MULTIPLE), np.float32)
        batch[0, :, :height, :width] = np.moveaxis(np.atleast_3d(image), -1, 0)
        status = Path(self.model).stat()
        session = _session(str(self.model), (status.st_ino, status.st_size, status.st_mtime_ns))
        (heat,), log_sizes, offsets, _ = (maps[0] for maps in session.run(None, {session.get_inputs()[0].name: batch}))
        peaks = (heat > self.threshold) & (heat == maximum_filter(heat, 3))
        sizes = _STRIDE * np.exp(log_sizes[:, peaks].T.astype(float))
        corners = _STRIDE * (np.argwhere(peaks) + offsets[:, peaks].T + 0.5) - sizes / 2
        boxes = np.hstack([corners[:, ::-1], sizes[:, ::-1]]).tolist()
        return [Face(tuple(box), score=float(score)) for box, score in zip(boxes, heat[peaks], strict=True)]


@lru_cache(maxsize=2)
def _session(name: str, _version: tuple[int, ...]) -> Any:
    """The published file fixes its input at 32x32, so its sizes are freed first."""
    data, onnx = read_onnx(name), import_extra("onnx", "face", "CenterFace")
    try:
        model = onnx.load_from_string(data)
    except Exception as error:  # protobuf's own.
        raise ValueError(f"{name} is damaged, or is not an ONNX model") from error
    weights = {each.name for each in model.graph.initializer}
    ends = [
        each.type.tensor_type.shape.dim
        for each in (*model.graph.input, *model.graph.output)
        if each.name not in weights
    ]
    if [dims[1].dim_value if len(dims) == 4 else 0 for dims in ends] != [3, 1, 2, 2, 10]:
        raise ValueError(f"{name} is not a CenterFace model")
    for dims in ends:
        for axis in (0, 2, 3):
            dims[axis].Clear()
    model.graph.ClearField("value_info")
    return open_session(name, model.SerializeToString())
