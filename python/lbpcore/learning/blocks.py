"""Samples that are read a block at a time: from an array, a memory map, or the workers of a Dask array."""

import math
import operator
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from lbpcore._arguments import Array
from lbpcore._dask import is_dask

_Total = TypeVar("_Total", bound=Any)
_FAN_IN = 4


def empty_block(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Memory that goes back to the system when it is dropped.

    glibc keeps anything under 32 MiB, and once a small object has split it, the next block takes as much again. Asking
    for more avoids that, and costs nothing where it is not touched.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.empty(max(size, 2**25) if size > 2**20 else size, np.uint8)[:size].view(dtype).reshape(shape)


def unchanged(items: Array) -> Array:
    return items


@dataclass(frozen=True, eq=False)
class Blocks:
    items: Any
    prepare: Callable[[Array], Array]
    """From some items to their rows of samples."""
    step: int
    """The items in a block."""

    def then(self, change: Callable[[Array], Array]) -> Self:
        return replace(self, prepare=partial(_composed, self.prepare, change))

    def fold(self, add: Callable[[_Total | None, Array, int], _Total]) -> _Total:
        """`add(total, rows, first)` takes a block, whose first item is `first`, into a total that starts as None.

        Each Dask chunk has a total of its own, and `+` joins those in order. So only `add` and totals travel.
        """
        if not is_dask(self.items):
            return _fold(add, self.prepare, self.step, self.items, 0)
        import dask

        items = self.items.rechunk(dict.fromkeys(range(1, self.items.ndim), -1))
        # One node of the graph holds the model, so the scheduler can send it again if a worker is lost.
        work = dask.delayed([partial(_fold, add, self.prepare, self.step)], traverse=False)
        chunks = zip(items.to_delayed().ravel(), accumulate((0, *items.chunks[0])), items.chunks[0], strict=False)
        totals = [dask.delayed(_call)(work, chunk, first) for chunk, first, count in chunks if count]
        while len(totals) > 1:
            groups = (totals[first : first + _FAN_IN] for first in range(0, len(totals), _FAN_IN))
            totals = [dask.delayed(reduce)(operator.add, group) for group in groups]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            total: _Total = totals[0].compute()
        return total

    def take(self, places: Array) -> Array:
        """The rows of the items at these rising places."""
        return self.prepare(np.asarray(self.items[places]))

    def checksum(self) -> int:
        return self.fold(
            lambda total, rows, first: (total or 0) + zlib.crc32(np.ascontiguousarray(rows).data, first % 2**32)
        )


def _composed(first: Callable[[Array], Array], second: Callable[[Array], Array], items: Array) -> Array:
    return second(first(items))


def _call(work: list[Callable[[Array, int], _Total]], chunk: Array, first: int) -> _Total:
    return work[0](chunk, first)


def _fold(
    add: Callable[[_Total | None, Array, int], _Total],
    prepare: Callable[[Array], Array],
    step: int,
    items: Array,
    offset: int,
) -> _Total:
    total = None
    for first in range(0, len(items), step):
        try:
            total = add(total, prepare(items[first : first + step]), offset + first)
        except ValueError as error:
            if offset + first == 0:
                raise
            raise ValueError(f"{error} (counting from the block that starts at {offset + first:,})") from error
    assert total is not None
    return total
