"""Runs either network with onnxruntime."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lbpcore.storage.files import FilePath
from lbpcore.storage.onnx_file import open_session, read_onnx, runtime

Source: TypeAlias = Literal["codes", "histograms"]
"""What a network inverts."""

Guess: TypeAlias = Callable[[NDArray[np.float32], NDArray[np.float32] | None], NDArray[np.uint8]]
"""From a batch of inputs to images. Given the mirror images' inputs too, it takes the mean of both guesses."""

INPUT = "planes"

_NAMES = {"codes": "inverter", "histograms": "histogram inverter"}


def metadata_for(source: Source) -> dict[str, str]:
    """What a network's file says of itself."""
    return {"kind": f"lbpcore {_NAMES[source]}", "format_version": "1"}


@cache
def _bundled(source: Source) -> bytes:
    return (files("lbpcore") / "data" / f"{_NAMES[source].replace(' ', '_')}.onnx").read_bytes()


class Runner:
    """The bundled network for `source`, or the one in the file `model`."""

    def __init__(self, source: Source, model: FilePath | None) -> None:
        runtime(f"The neural {_NAMES[source]}")
        self._name = model or f"the bundled {_NAMES[source]}"
        self._network = _bundled(source) if model is None else read_onnx(model)
        if model is not None:
            found, expected = (
                open_session(model, self._network).get_modelmeta().custom_metadata_map,
                metadata_for(source),
            )
            if found.get("kind") != expected["kind"]:
                raise ValueError(f"{model} is not a model from `lbpcore train inverter --source {source}`")
            if found != found | expected:
                raise ValueError(f"{model} is from a newer lbpcore; upgrade this one")

    def open(self, threads: int = 1) -> Guess:
        session = open_session(self._name, self._network, threads)

        def guess(inputs: NDArray[np.float32], mirrored: NDArray[np.float32] | None) -> NDArray[np.uint8]:
            (grey,) = session.run(None, {INPUT: inputs})
            if mirrored is not None:
                grey = (grey + session.run(None, {INPUT: mirrored})[0][..., ::-1]) / 2
            return np.asarray(np.rint(255 * grey[:, 0].clip(0, 1)), np.uint8)

        return guess
