"""The inverter that needs no training."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lbpcore import _core
from lbpcore._arguments import Array, choice
from lbpcore._runtime import Progress, execution
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.pattern import Pattern


@dataclass(frozen=True)
class DirectInverter:
    """An `Inverter` that finds an image with the given codes."""

    n_threads: int | None = None
    progress: Progress = None

    pattern = None

    def check(self, shape: tuple[int, ...], pattern: Pattern) -> None:
        """It takes every size, and the core refuses a pattern that is not raw."""

    def invert(self, glyphs: Array, pattern: Pattern, border: Border = "edge") -> NDArray[np.uint8]:
        how = execution(self.n_threads, self.progress, "Inverting")
        return _core.invert(glyphs, pattern._native, choice("border", border, _core.Border), how)
