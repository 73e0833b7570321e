"""Checks that what a file holds has the types and shapes that its reader relies on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

Layout: TypeAlias = Mapping[str, str]
"""For each name, NumPy's letters for its kinds of number and then its axes, as in "f atoms 2". Axes with one name have
one size, which is not 0 unless the name ends in "*". A "?" among the letters allows None."""


def check_layout(layout: Layout, state: Mapping[str, Any], sizes: dict[str, int]) -> None:
    """`sizes` has the axes that are known, and gains the others."""
    for name, description in layout.items():
        kinds, *axes = description.split()
        if state[name] is None and "?" in kinds:
            continue
        array = np.asarray(state[name])
        if array.dtype.kind not in kinds or array.ndim != len(axes) or (axes and array is not state[name]):
            raise ValueError(f"{name} is {array.dtype} of shape {array.shape}")
        for axis, size in zip(axes, array.shape, strict=True):
            if (size == 0 and axis[-1] != "*") or size != (
                int(axis) if axis.isdecimal() else sizes.setdefault(axis, size)
            ):
                raise ValueError(f"{name} has shape {array.shape}, which does not fit the rest")
        if array.dtype.kind == "f" and np.isnan(array).any():
            raise ValueError(f"{name} contains NaN")


@contextmanager
def damage_named(path: object, expected: str = "an lbpcore model") -> Iterator[None]:
    """Whatever a missing or misshapen entry causes becomes a ValueError that names the file."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise ValueError(f"{path} is damaged, or is not {expected}: {cause[:200]}") from error
