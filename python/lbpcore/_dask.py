"""Recognises Dask arrays, without importing Dask."""

import math
import sys
from typing import Any

import numpy as np

from lbpcore._arguments import Array


def is_dask(values: object) -> bool:
    return isinstance(values, getattr(sys.modules.get("dask.array"), "Array", ()))


def stand_in(array: Any) -> Array:
    """Zeros of its shape and type that take no memory, for the checks that arrays get."""
    if any(map(math.isnan, array.shape)):
        raise ValueError("the Dask array's shape is unknown; call its compute_chunk_sizes()")
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)


def threads_for(values: object, n_threads: int | None) -> int | None:
    """One for each task on a Dask array, unless more are asked for: Dask already runs a task on each core."""
    return 1 if n_threads is None and is_dask(values) else n_threads
