"""Inverts 3x3 codes with a small convolutional network, which onnxruntime runs."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore._runtime import Progress, thread_count
from lbpcore._tiles import Tile, tiles
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.neural.planes import ADJACENT, mirrored, signed_planes
from lbpcore.storage.files import FilePath
from lbpcore.storage.onnx_file import open_session, read_onnx, runtime

FORMAT = {"kind": "lbpcore inverter", "format_version": "1"}
"""The metadata of a model's file."""

_TILE_SIDE = 1280
_TILE_MARGIN = 192
_BATCH_PIXELS = 2**13  # The layers of a small batch stay in cache.
_MIRRORED_PIXELS = 2**16  # Up to this size, the mean of two guesses is worth twice the time.
_THREADED_PIXELS = 2**17  # Enough to repay a session with its own threads.


@cache
def _bundled() -> bytes:
    return (files("lbpcore") / "data" / "inverter.onnx").read_bytes()


class NeuralInverter:
    """An `Inverter` that runs the bundled network, or the one in the file `model`."""

    pattern = None

    def __init__(self, model: FilePath | None, n_threads: int | None, progress: Progress) -> None:
        runtime("The neural inverter")
        self._name, self._network = model or "the bundled inverter", _bundled() if model is None else read_onnx(model)
        self._n_threads, self._progress = n_threads, progress
        if model is not None:
            metadata = open_session(model, self._network).get_modelmeta().custom_metadata_map
            if metadata.get("kind") != FORMAT["kind"]:
                raise ValueError(f"{model} is not a model from `lbpcore train inverter`")
            if metadata != metadata | FORMAT:
                raise ValueError(f"{model} is from a newer lbpcore; upgrade this one")

    def check(self, shape: tuple[int, ...], pattern: Pattern) -> None:
        if pattern.mapping != "raw" or not set(ADJACENT) <= set(pattern.offsets):
            raise ValueError(
                f"the neural inverter reads square patterns, not {pattern}; the direct one takes any raw codes"
            )

    def invert(self, glyphs: Array, pattern: Pattern, border: Border = "edge") -> NDArray[np.uint8]:
        self.check(glyphs.shape[1:], pattern)
        threads = thread_count(self._n_threads)
        # Large tiles go one at a time, so that memory does not grow with the threads.
        pixels = glyphs.shape[1] * glyphs.shape[2]
        inner_threads = threads if pixels >= _THREADED_PIXELS else 1
        session = open_session(self._name, self._network, inner_threads)
        images = np.empty(glyphs.shape, np.uint8)

        def run(tile: Tile) -> None:
            planes = signed_planes(glyphs[tile.images, *tile.seen], pattern)
            (grey,) = session.run(None, {"planes": planes})
            if pixels <= _MIRRORED_PIXELS:
                grey = (grey + session.run(None, {"planes": mirrored(planes)})[0][..., ::-1]) / 2
            images[tile.images, *tile.kept] = np.rint(255 * grey[:, 0, *tile.inner].clip(0, 1))

        pieces = tiles(glyphs.shape, _TILE_SIDE, _TILE_MARGIN, _BATCH_PIXELS)
        map_parallel(run, pieces, threads // inner_threads, self._progress, "Inverting")
        if border != "valid":
            return images
        dy, dx = pattern.reach
        return np.pad(images, ((0, 0), (dy, dy), (dx, dx)), "edge" if images.size else "constant")
