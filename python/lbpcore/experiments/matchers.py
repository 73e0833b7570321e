"""Third-party face matchers, to measure what a reconstruction gives away."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._parallel import map_parallel
from lbpcore._runtime import Progress
from lbpcore.faces.alignment import detect
from lbpcore.faces.detection.classic import load_dlib
from lbpcore.images.resizing import fit_square
from lbpcore.io.lfw import CROP, USUAL_BOX
from lbpcore.storage.files import FilePath

Matcher: TypeAlias = Callable[[NDArray[np.uint8]], ArrayLike]
"""Any function from grey faces (count, size, size) to vectors (count, features), which are compared by cosine."""

_WEIGHTS = "dlib_face_recognition_resnet_model_v1.dat"
_lock = threading.Lock()  # The network keeps its layers' outputs.


@cache
def _network(path: Path) -> Any:
    dlib = load_dlib("dlib's ResNet")
    if not path.is_file():
        raise ValueError(f"{path.parent} does not hold {path.name}; it is in github.com/davisking/dlib-models")
    try:
        return dlib.face_recognition_model_v1(str(path))
    except RuntimeError as error:
        raise ValueError(f"{path} is damaged, or is not dlib's ResNet") from error


@dataclass(frozen=True)
class DlibResNet:
    """dlib's ResNet as a `Matcher`, for faces that are cropped as in the inversion protocol.

    `folder` holds its weights, dlib_face_recognition_resnet_model_v1.dat. Each face is aligned by landmarks found in
    that very picture, so nothing passes from an original to its reconstruction.
    """

    folder: FilePath
    n_threads: int | None = None
    progress: Progress = None

    def __post_init__(self) -> None:
        _network(Path(self.folder, _WEIGHTS))

    def __call__(self, faces: NDArray[np.uint8]) -> NDArray[np.float32]:
        describe = DlibResNet(self.folder)._describe
        return np.array(map_parallel(describe, list(faces), self.n_threads, self.progress, "Matching", per_process=20))

    def _describe(self, face: NDArray[np.uint8]) -> NDArray[np.float32]:
        dlib = load_dlib("dlib's ResNet")
        crop = fit_square(face, CROP[2])
        x, y, width, height = USUAL_BOX
        (found,) = detect(crop, lambda _: [(x - CROP[0], y - CROP[1], width, height)])
        assert found.landmarks is not None
        points = [dlib.point(*map(round, found.landmarks[place])) for place in (3, 2, 0, 1, 4)]  # In dlib's order.
        shape = dlib.full_object_detection(dlib.rectangle(0, 0, *crop.shape), dlib.points(points))
        with _lock:
            vector = _network(Path(self.folder, _WEIGHTS)).compute_face_descriptor(np.dstack([crop] * 3), shape)
        return np.array(vector, np.float32)
