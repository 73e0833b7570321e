"""Turns what users pass into what the core takes, or into an error that names the argument."""

import operator
from functools import cache
from typing import Any, TypeAlias, TypeGuard, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
_Member = TypeVar("_Member")
_FLOATS = frozenset(map(np.dtype, ("f4", "f8")))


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


def choice(name: str, value: object, enumeration: type[_Member]) -> _Member:
    """The member of one of the core's enumerations that `value` names."""
    members: dict[str, _Member] = _members(enumeration)  # type: ignore[arg-type]
    if not isinstance(value, str) or value not in members:
        raise ValueError(f"{name}={value!r} must be one of {', '.join(map(repr, members))}")
    return members[value]


@cache
def _members(enumeration: Any) -> dict[str, Any]:
    return dict(enumeration.__members__)


def has_mask(values: Any) -> bool:
    """Whether it is a masked array that hides some entry, or a list of arrays with one."""
    if isinstance(values, list | tuple):
        return len(values) > 0 and isinstance(values[0], np.ndarray) and any(map(has_mask, values))
    return isinstance(values, np.ndarray) and bool(np.any(getattr(values, "mask", False)))


def refuse_mask(name: str, values: Any) -> None:
    if has_mask(values):
        raise TypeError(f"{name} is a masked array, and no mask can be used here; give its filled() or its data")


def real_array(name: str, values: ArrayLike) -> Array:
    if type(values) is np.ndarray and values.dtype.kind in "buif":
        return values
    refuse_mask(name, values)
    if getattr(values, "mode", None) == "P":
        raise TypeError(f"{name} is a palette image, whose values are not grey levels; use its convert('L')")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"the items of {name} differ in shape") from error
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be a dense array of real numbers, not {type(values).__name__} of {array.dtype}")
    return array


def float_type(*arrays: Array) -> type[np.floating[Any]]:
    """float32, unless an array is float64 or has integers that float32 would round."""

    def is_wide(array: Array) -> bool:
        if array.dtype.kind == "f" or array.itemsize < 4 or array.size == 0:
            return array.dtype.kind == "f" and array.itemsize > 4
        return max(int(array.max()), -int(array.min())) > 2**24

    return np.float64 if any(map(is_wide, arrays)) else np.float32


def has_plain_rows(array: Array, dtype: DTypeLike) -> bool:
    return bool(array.dtype == dtype and array.flags.aligned and array.strides[-1] == array.itemsize)


def with_plain_rows(array: Array, dtype: DTypeLike) -> Array:
    """`array` as `dtype`, aligned and contiguous along its last axis. It is copied only if it must be."""
    return array if has_plain_rows(array, dtype) else np.array(array, dtype=dtype, order="C")


def is_float_matrix(values: object) -> TypeGuard[Array]:
    """Whether the core takes it as it is. Asking is quicker than converting, which counts in a small call."""
    return type(values) is np.ndarray and values.ndim == 2 and values.dtype in _FLOATS and values.flags.carray


def row_pair(first_name: str, first: ArrayLike, second_name: str, second: ArrayLike) -> tuple[Array, Array]:
    """Two matrices of one float type, as the core takes them. A vector is one row."""
    if is_float_matrix(first) and is_float_matrix(second) and first.dtype == second.dtype:
        return first, second
    arrays = np.atleast_2d(real_array(first_name, first), real_array(second_name, second))
    for name, array in zip((first_name, second_name), arrays, strict=True):
        if array.ndim != 2:
            raise ValueError(f"{name} (shape {array.shape}) must have two axes; flatten each item to a row")
    dtype = float_type(*arrays)
    return with_plain_rows(arrays[0], dtype), with_plain_rows(arrays[1], dtype)
