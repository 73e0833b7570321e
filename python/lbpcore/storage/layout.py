"""Checks that what a file holds has the types and shapes that its reader relies on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import numpy as np


class Entry(NamedTuple):
    """What a model requires of one of its arrays or numbers."""

    axes: tuple[str | int, ...] = ()
    """The size of each axis, or a name. Axes of one name have one size throughout a model."""
    kinds: str = "f"
    """NumPy's letters for the kinds of number that it may hold."""
    optional: bool = False
    """Whether it may be None."""
    may_be_empty: bool = False


Layout: TypeAlias = Mapping[str, Entry]
REAL = "fiu"


def check_layout(layout: Layout, state: Mapping[str, Any], sizes: dict[str, int]) -> None:
    """`sizes` has the axes that are known, and gains the others."""
    for name, (axes, kinds, optional, may_be_empty) in layout.items():
        if state[name] is None and optional:
            continue
        array = np.asarray(state[name])
        if array.dtype.kind not in kinds or array.ndim != len(axes) or (axes and array is not state[name]):
            raise ValueError(f"{name} is {array.dtype} of shape {array.shape}")
        for axis, size in zip(axes, array.shape, strict=True):
            expected = axis if isinstance(axis, int) else sizes.setdefault(axis, size)
            if size != expected or (size == 0 and not may_be_empty):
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
