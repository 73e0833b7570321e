from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

__version__: str

class _Enumeration:
    __members__: ClassVar[dict[str, Self]]

class Border(_Enumeration): ...
class Selection(_Enumeration): ...
class Gram(_Enumeration): ...
class AtomUpdate(_Enumeration): ...
class FirstAtoms(_Enumeration): ...

class Execution:
    def __init__(self, threads: int, max_bytes: int, progress: Callable[[int, int], object] | None, /) -> None: ...

def default_threads() -> int: ...
def has_openmp() -> bool: ...
def simd_level() -> str: ...
def require_memory(n_bytes: float, purpose: str, execution: Execution, /) -> None: ...

class Pattern:
    @staticmethod
    def square(radius: int, /) -> Pattern: ...
    @staticmethod
    def from_offsets(offsets: Sequence[tuple[int, int]], /) -> Pattern: ...
    def reordered(self, ordering: Sequence[int], /) -> Pattern: ...
    @property
    def offsets(self) -> list[tuple[int, int]]: ...

def lbp(
    images: NDArray[Any], pattern: Pattern, border: Border, execution: Execution
) -> NDArray[np.unsignedinteger[Any]]: ...

class PursuitOptions:
    def __init__(
        self,
        max_nonzero: int | None,
        max_error: float | None,
        selection: Selection,
        gram: Gram,
        execution: Execution,
        /,
    ) -> None: ...

class KsvdOptions:
    def __init__(
        self,
        pursuit: PursuitOptions,
        max_iterations: int,
        tolerance: float,
        update: AtomUpdate,
        start: FirstAtoms,
        momentum: bool,
        seed: int,
        /,
    ) -> None: ...

def sparse_encode(
    signals: NDArray[Any], dictionary: NDArray[Any], options: PursuitOptions
) -> tuple[NDArray[np.floating[Any]], NDArray[np.int32], NDArray[np.signedinteger[Any]]]: ...
def sparse_decode(
    dictionary: NDArray[Any],
    coefficients: NDArray[Any],
    indices: NDArray[Any],
    starts: NDArray[Any],
    atom_count: int,
    execution: Execution,
) -> NDArray[np.floating[Any]]: ...
def ksvd(
    samples: NDArray[Any], atom_count: int, start: NDArray[Any] | None, options: KsvdOptions
) -> tuple[NDArray[np.floating[Any]], list[float], bool]: ...
