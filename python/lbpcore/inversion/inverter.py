"""What every inverter does, and the one loader behind `invert`, `reappear` and the commands."""

from os import PathLike
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore._errors import UsageError
from lbpcore._runtime import Progress
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.direct import DirectInverter

if TYPE_CHECKING:
    from lbpcore.inversion.coupled import CoupledDictionary

Method: TypeAlias = Literal["direct", "neural"]
Model: TypeAlias = "str | PathLike[str] | CoupledDictionary"
"""A network's file, a dictionary, or a dictionary's file."""


class Inverter(Protocol):
    """A way from glyphs back to images."""

    @property
    def pattern(self) -> Pattern | None:
        """The pattern that it was trained under, if it is tied to one. It then inverts glyphs of one size only."""

    def check(self, shape: tuple[int, ...], pattern: Pattern) -> None:
        """Raises a ValueError that gives the reason, unless it inverts glyphs of this height, width and pattern."""

    def invert(self, glyphs: Array, pattern: Pattern, border: Border = "edge") -> NDArray[np.uint8]:
        """The images for codes of shape (count, height, width), in the type that `lbp` gives."""


def load_inverter(
    method: Method | None = None,
    model: "Model | None" = None,
    *,
    n_nonzero: int | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> Inverter:
    """The inverter that `model` holds, or else the one that `method` names, or else the direct one.

    A missing extra and a damaged file fail here, before any work. `n_nonzero` is a dictionary's atoms for each glyph.
    """
    if method is not None and method not in get_args(Method):
        raise ValueError(f"method={method!r} must be one of 'direct', 'neural'")
    if method == "direct" and isinstance(model, str | PathLike):
        raise UsageError("the direct method takes no model")
    # The trained inverters need packages that are slow to import.
    if model is not None and not _is_network(model, method):
        from lbpcore.inversion.dictionary import DictionaryInverter

        return DictionaryInverter(model, n_nonzero, n_threads, progress)
    if n_nonzero is not None:
        raise UsageError("the number of nonzero coefficients is for a dictionary's model")
    if model is None and method != "neural":
        return DirectInverter(n_threads, progress)
    from lbpcore.inversion.neural.inverter import NeuralInverter

    if not isinstance(model, str | PathLike | None):
        raise UsageError(f"the neural method takes a network's file, not a {type(model).__name__}")
    return NeuralInverter(model, n_threads, progress)


def _is_network(model: Model, method: Method | None) -> bool:
    from lbpcore.storage.model_file import is_model_file

    return method == "neural" or (isinstance(model, str | PathLike) and not is_model_file(model))
