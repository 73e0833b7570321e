"""Turns what users pass into what the core takes, or into an error that names the argument."""

import operator
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
_Member = TypeVar("_Member")


class _Enumeration(Protocol[_Member]):
    @property
    def __members__(self) -> dict[str, _Member]: ...


def whole_number(name: str, value: Any, least: int = -(2**31) + 1, most: int = 2**31 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}={value!r} must be an integer") from None
    if number < least:
        raise ValueError(f"{name}={number} must be at least {least}")
    if number > most:
        raise ValueError(f"{name}={number} must be at most {most}")
    return number


def real_number(name: str, value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name}={value!r} must be a number")
    return float(value)


def choice(name: str, value: object, enumeration: _Enumeration[_Member]) -> _Member:
    """The member of one of the core's enumerations that `value` names."""
    members = enumeration.__members__
    if not isinstance(value, str) or value not in members:
        raise ValueError(f"{name}={value!r} must be one of {', '.join(map(repr, members))}")
    return members[value]


def real_array(name: str, values: ArrayLike) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be a dense array of real numbers, not {type(values).__name__} of {array.dtype}")
    return array


def float_type(*arrays: Array) -> type[np.floating[Any]]:
    """float64 if any of the arrays has it, else float32."""
    wide = any(array.dtype.kind == "f" and array.dtype.itemsize > 4 for array in arrays)
    return np.float64 if wide else np.float32


def with_plain_rows(array: Array, dtype: DTypeLike) -> Array:
    """`array` as `dtype`, aligned and contiguous along its last axis. It is copied only if it must be."""
    if array.dtype == dtype and array.flags.aligned and array.strides[-1] == array.itemsize:
        return array
    return np.array(array, dtype=dtype, order="C")
