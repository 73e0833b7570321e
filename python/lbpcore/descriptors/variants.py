"""The variants of LBP, as the core takes them."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lbpcore import _core
from lbpcore._arguments import choice, real_array, real_number

Variant: TypeAlias = Literal["lbp", "ltp", "clbp", "var", "mrelbp"]

_PLAIN = _core.Variant(choice("variant", "lbp", _core.VariantKind), None, [])


def native_variant(variant: Variant, threshold: float | None, variance_edges: ArrayLike | None) -> _core.Variant:
    if threshold is None and variance_edges is None and variant == "lbp":
        return _PLAIN
    edges = np.empty((0, 0)) if variance_edges is None else np.atleast_2d(real_array("variance_edges", variance_edges))
    if edges.ndim != 2:
        raise ValueError(f"variance_edges (shape {edges.shape}) must be one row, or a row for each pattern")
    return _core.Variant(
        choice("variant", variant, _core.VariantKind),
        None if threshold is None else real_number("threshold", threshold),
        edges.astype(float).tolist(),
    )
