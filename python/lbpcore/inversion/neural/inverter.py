"""Inverts 3x3 codes with a small convolutional network, which onnxruntime runs."""

import numpy as np
from numpy.typing import NDArray

from lbpcore import _core
from lbpcore._arguments import Array, choice
from lbpcore._parallel import map_parallel
from lbpcore._runtime import Progress, execution, thread_count
from lbpcore._tiles import Tile, tiles
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.neural.planes import ADJACENT, mirrored, signed_planes
from lbpcore.inversion.neural.runner import Runner
from lbpcore.storage.files import FilePath

_TILE_SIDE = 1280
_TILE_MARGIN = 192
_BATCH_PIXELS = 2**13  # The layers of a small batch stay in cache.
_MIRRORED_PIXELS = 2**16  # Up to this size, the mean of two guesses is worth twice the time.
_THREADED_PIXELS = 2**17  # Enough to repay a session with its own threads.


class NeuralInverter:
    """An `Inverter` that runs the bundled network, or the one in the file `model`, and then imposes the codes."""

    pattern = None

    def __init__(self, model: FilePath | None, n_threads: int | None, progress: Progress) -> None:
        self._runner, self._n_threads, self._progress = Runner("codes", model), n_threads, progress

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
        guess = self._runner.open(inner_threads)
        images = np.empty(glyphs.shape, np.uint8)

        def run(tile: Tile) -> None:
            planes = signed_planes(glyphs[tile.images, *tile.seen], pattern)
            grey = guess(planes, mirrored(planes) if pixels <= _MIRRORED_PIXELS else None)
            images[tile.images, *tile.kept] = grey[:, *tile.inner]

        pieces = tiles(glyphs.shape, _TILE_SIDE, _TILE_MARGIN, _BATCH_PIXELS)
        map_parallel(run, pieces, threads // inner_threads, self._progress, "Inverting")
        if border == "valid":
            dy, dx = pattern.reach
            images = np.pad(images, ((0, 0), (dy, dy), (dx, dx)), "edge" if images.size else "constant")
        rule = choice("border", border, _core.Border)
        return _core.impose_codes(glyphs, images, pattern._native, rule, execution(self._n_threads))
