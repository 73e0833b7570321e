from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

__version__: str

class _Enumeration:
    __members__: ClassVar[dict[str, Self]]
    name: str
    value: int
    def __init__(self, value: int) -> None: ...

class Border(_Enumeration): ...
class FaceFilter(_Enumeration): ...
class Mapping(_Enumeration): ...
class Metric(_Enumeration): ...
class Normalization(_Enumeration): ...
class SkimageMethod(_Enumeration): ...
class Seeding(_Enumeration): ...
class Selection(_Enumeration): ...
class Gram(_Enumeration): ...
class AtomUpdate(_Enumeration): ...
class FirstAtoms(_Enumeration): ...

class Execution:
    def __init__(self, threads: int, max_bytes: int, progress: Callable[[int, int], object] | None, /) -> None: ...

def default_threads() -> int: ...
def lacks_avx() -> bool: ...
def lacks_avx2() -> bool: ...
def has_openmp() -> bool: ...
def simd_level() -> str: ...
def require_memory(n_bytes: float, purpose: str, execution: Execution, /) -> None: ...

class Pattern:
    @staticmethod
    def square(radius: int, /) -> Pattern: ...
    @staticmethod
    def circular(points: int, radius: float, mapping: Mapping, /) -> Pattern: ...
    @staticmethod
    def from_offsets(offsets: Sequence[tuple[float, float]], mapping: Mapping, /) -> Pattern: ...
    def reordered(self, ordering: Sequence[int], /) -> Pattern: ...
    @property
    def offsets(self) -> list[tuple[float, float]]: ...
    @property
    def mapping(self) -> Mapping: ...
    @property
    def reach(self) -> tuple[int, int]: ...
    @property
    def max_code(self) -> int: ...

def lbp(
    images: NDArray[Any], pattern: Pattern, border: Border, execution: Execution
) -> NDArray[np.unsignedinteger[Any]]: ...
def skimage_lbp(
    images: NDArray[Any], points: int, radius: float, method: SkimageMethod, execution: Execution
) -> NDArray[np.float64]: ...

class Regions:
    def __init__(self, boxes: NDArray[np.int64], /) -> None: ...
    @staticmethod
    def grid(height: int, width: int, rows: int, columns: int, /) -> Regions: ...
    @staticmethod
    def sliding(height: int, width: int, cell_height: int, cell_width: int, down: int, across: int, /) -> Regions: ...
    def __len__(self) -> int: ...

def lbp_histograms(
    images: NDArray[Any],
    patterns: Sequence[Pattern],
    regions: Regions,
    mask: NDArray[np.uint8] | None,
    normalization: Normalization,
    border: Border,
    execution: Execution,
) -> NDArray[np.float32]: ...
def opencv_histograms(
    images: NDArray[Any], radius: int, neighbors: int, grid_x: int, grid_y: int, execution: Execution
) -> NDArray[np.float32]: ...
def pairwise_distances(
    a: NDArray[Any], b: NDArray[Any], metric: Metric, execution: Execution
) -> NDArray[np.floating[Any]]: ...
def nearest_neighbors(
    queries: NDArray[Any], gallery: NDArray[Any], count: int, metric: Metric, execution: Execution
) -> tuple[NDArray[np.floating[Any]], NDArray[np.int64]]: ...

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

_Fit: TypeAlias = tuple[NDArray[Any], list[float], bool, NDArray[Any], float]

def start_ksvd(samples: NDArray[Any], atom_count: int, start: NDArray[Any] | None, options: KsvdOptions) -> _Fit: ...
def resume_ksvd(samples: NDArray[Any], fit: _Fit, options: KsvdOptions) -> _Fit: ...
def add_code_sums(
    block: NDArray[Any], atoms: NDArray[Any], by_codes: NDArray[Any], by_samples: NDArray[Any], options: PursuitOptions
) -> NDArray[np.float64]: ...
def update_ksvd(
    by_codes: NDArray[Any],
    by_samples: NDArray[Any],
    count: int,
    squared_error: float,
    worst: NDArray[Any],
    worst_errors: Sequence[float],
    fit: _Fit,
    options: KsvdOptions,
) -> _Fit: ...

class KmeansOptions:
    def __init__(
        self,
        metric: Metric,
        seeding: Seeding,
        restarts: int,
        max_iterations: int,
        tolerance: float,
        seed: int,
        execution: Execution,
        /,
    ) -> None: ...

_Clusters: TypeAlias = tuple[NDArray[np.floating[Any]], NDArray[np.int32], float, int]

def kmeans(
    samples: NDArray[Any],
    count: int,
    start: NDArray[Any] | None,
    weights: NDArray[np.float64] | None,
    options: KmeansOptions,
) -> _Clusters: ...
def add_cluster_sums(
    block: NDArray[Any],
    centroids: NDArray[Any],
    sums: NDArray[np.float64],
    weights: NDArray[np.float64] | None,
    metric: Metric,
    execution: Execution,
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
def kmeans_streamed(
    start: NDArray[Any],
    run_pass: Callable[[NDArray[Any], bool], tuple[NDArray[Any], float, NDArray[Any]]],
    options: KmeansOptions,
) -> tuple[NDArray[Any], float, int]: ...

class SampleShape:
    def __init__(self, rows: int, features: int, scalar_bytes: int, copied: bool, /) -> None: ...

class MemoryNeeds:
    whole: float
    model: float
    per_row: float

START_ROWS_PER_CLUSTER: int

def kmeans_memory(samples: SampleShape, cluster_count: int, metric: Metric, /) -> MemoryNeeds: ...
def ksvd_memory(samples: SampleShape, atom_count: int, max_nonzero: int | None, /) -> MemoryNeeds: ...
def assign_clusters(
    samples: NDArray[Any], centroids: NDArray[Any], weights: NDArray[np.float64] | None, options: KmeansOptions
) -> _Clusters: ...
def fit_similarity(source: Sequence[complex], target: Sequence[complex], /) -> tuple[complex, complex]: ...
def warp(image: NDArray[np.uint8], scale: complex, shift: complex, side: int, /) -> NDArray[np.uint8]: ...
def landmark_features(
    image: NDArray[np.uint8], points: Sequence[complex], mean_shape: Sequence[complex], side: int, cell: int, /
) -> NDArray[np.float32]: ...
def find_landmarks(
    image: NDArray[np.uint8],
    points: Sequence[complex],
    mean_shape: Sequence[complex],
    stages: Sequence[tuple[int, int, NDArray[np.float32]]],
    /,
) -> list[complex]: ...
def invert(codes: NDArray[Any], pattern: Pattern, border: Border, execution: Execution) -> NDArray[np.uint8]: ...
def recover_pattern(codes: NDArray[Any], execution: Execution) -> Pattern: ...
def fidelity(
    originals: NDArray[Any], results: NDArray[Any], peak: float, structural: bool, execution: Execution
) -> NDArray[np.float64]: ...
def all_pairs(
    queries: NDArray[Any],
    gallery: NDArray[Any],
    query_ids: NDArray[np.int64],
    gallery_ids: NDArray[np.int64],
    exclude_self: bool,
    execution: Execution,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int64], NDArray[np.int64], int, int]: ...

class FaceDescriptor:
    def __init__(
        self,
        mean_shape: Sequence[complex],
        stages: Sequence[tuple[int, int, NDArray[np.float32]]],
        shape: Sequence[complex],
        reach: float,
        channels: Sequence[tuple[FaceFilter, float]],
        cells: Sequence[Sequence[int]],
        /,
    ) -> None: ...

_Rows: TypeAlias = NDArray[np.float32]

def face_features(aligned: NDArray[np.uint8], descriptor: FaceDescriptor, execution: Execution, /) -> _Rows: ...
def project_features(features: _Rows, cells: _Rows, whole: _Rows, execution: Execution, /) -> _Rows: ...
def face_templates(
    aligned: NDArray[np.uint8], descriptor: FaceDescriptor, cells: _Rows, whole: _Rows, execution: Execution, /
) -> _Rows: ...
