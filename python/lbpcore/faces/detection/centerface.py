"""CenterFace (Xu and others, 2019), from an ONNX file that the user names."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore.faces.detection.face import without_forehead
from lbpcore.faces.detection.networks import network_input, open_network
from lbpcore.faces.detection.scanner import Reach
from lbpcore.faces.detection.search import SearchingDetector
from lbpcore.storage.files import FilePath

_STRIDE = 4  # Of its maps.
_OUTPUTS = ("537", "538", "539")  # The published file's names for the scores, the sizes and the offsets.


@dataclass(frozen=True)
class CenterFaceDetector(SearchingDetector):
    """The network that `deface` uses. It is several times slower than YuNet."""

    model: FilePath
    threshold: float = 0.3

    @property
    def reach(self) -> Reach:
        return Reach(smallest=20, tile=1024, colour=True)

    def scan(self, image: NDArray[np.uint8]) -> Array:
        from scipy.ndimage import maximum_filter

        session = open_network(self.model, "CenterFace", _OUTPUTS)
        maps = session.run(_OUTPUTS, {session.get_inputs()[0].name: network_input(image)})
        (heat,), log_sizes, offsets = (each[0] for each in maps)
        peaks = (heat > self.threshold) & (heat == maximum_filter(heat, 3))
        sizes = _STRIDE * np.exp(log_sizes[:, peaks].T.astype(float))
        corners = _STRIDE * (np.argwhere(peaks) + offsets[:, peaks].T + 0.5) - sizes / 2
        return without_forehead(np.column_stack([corners[:, ::-1], sizes[:, ::-1], heat[peaks]]))
