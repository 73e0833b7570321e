"""Inverts 3x3 codes with a small convolutional network, which onnxruntime runs."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore._parallel import map_files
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


def invert_neural(
    codes: Array, pattern: Pattern, border: Border, model: FilePath | None, n_threads: int | None, progress: Progress
) -> NDArray[np.uint8]:
    """`invert` for checked codes of shape (count, height, width)."""
    if pattern.mapping != "raw" or not set(ADJACENT) <= set(pattern.offsets):
        raise ValueError(
            f"the neural inverter reads square patterns, not {pattern}; the direct one takes any raw codes"
        )
    runtime("The neural inverter")
    threads = thread_count(n_threads)
    pieces = tiles(codes.shape, _TILE_SIDE, _TILE_MARGIN, _BATCH_PIXELS)
    # Large tiles go one at a time, so that memory does not grow with the threads.
    pixels = codes.shape[1] * codes.shape[2]
    inner_threads = threads if pixels >= _THREADED_PIXELS else 1
    session = open_session(
        model or "the bundled inverter", _bundled() if model is None else read_onnx(model), inner_threads
    )
    metadata = session.get_modelmeta().custom_metadata_map
    if metadata.get("kind") != FORMAT["kind"]:
        raise ValueError(f"{model} is not a model from `lbpcore train inverter`")
    if metadata != metadata | FORMAT:
        raise ValueError(f"{model} is from a newer lbpcore; upgrade this one")
    images = np.empty(codes.shape, np.uint8)

    def run(tile: Tile) -> None:
        planes = signed_planes(codes[tile.images, *tile.seen], pattern)
        (grey,) = session.run(None, {"planes": planes})
        if pixels <= _MIRRORED_PIXELS:
            grey = (grey + session.run(None, {"planes": mirrored(planes)})[0][..., ::-1]) / 2
        images[tile.images, *tile.kept] = np.rint(255 * grey[:, 0, *tile.inner].clip(0, 1))

    map_files(run, pieces, threads // inner_threads, progress, "Inverting")
    if border != "valid":
        return images
    dy, dx = pattern.reach
    return np.pad(images, ((0, 0), (dy, dy), (dx, dx)), "edge" if images.size else "constant")
