"""A coupled dictionary as an inverter."""

import copy
from os import PathLike

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from lbpcore._arguments import Array
from lbpcore._runtime import Progress
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.glyphs import reorder
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.storage.files import FilePath
from lbpcore.storage.model_state import load_model


class DictionaryInverter:
    """An `Inverter` for glyphs of its dictionary's size, under any pattern that has the dictionary's neighbours."""

    def __init__(
        self, model: FilePath | CoupledDictionary, n_nonzero: int | None, n_threads: int | None, progress: Progress
    ) -> None:
        if isinstance(model, str | PathLike):
            model = load_model(model, [CoupledDictionary], "a CoupledDictionary")
        if not isinstance(model, CoupledDictionary):
            raise TypeError(f"model must be a CoupledDictionary or a model's file, not {type(model).__name__}")
        check_is_fitted(model)
        self._model, self._n_nonzero = copy.copy(model), n_nonzero
        self._model.set_params(n_threads=n_threads or model.n_threads, progress=progress or model.progress)
        self.pattern = pattern_or_standard(model.pattern)

    def check(self, shape: tuple[int, ...], pattern: Pattern) -> None:
        height, width = self._model.glyph_mean_.shape
        if shape != (height, width):
            raise ValueError(
                f"the glyph is {shape[1]}x{shape[0]}, but the dictionary inverts {width}x{height}; give its size when "
                "you encode or hide faces"
            )
        raw = pattern.mapping == self.pattern.mapping == "raw"
        if pattern != self.pattern and not (raw and set(self.pattern.offsets) <= set(pattern.offsets)):
            raise ValueError(f"the glyph has the neighbours of {pattern}, but the dictionary's are {self.pattern}")

    def invert(self, glyphs: Array, pattern: Pattern, border: Border = "edge") -> NDArray[np.uint8]:
        self.check(glyphs.shape[1:], pattern)
        return self._model.invert(reorder(glyphs, pattern, self.pattern), self._n_nonzero)
