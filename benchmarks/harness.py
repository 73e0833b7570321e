"""Timing, each contender in a process of its own."""

import multiprocessing
import os
import re
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, TypeAlias, TypeVar

from threadpoolctl import threadpool_info

Work: TypeAlias = Callable[[], Any]
_Result = TypeVar("_Result")


@dataclass
class Timing:
    seconds: float
    outcome: Any
    """What the contender's result comes to, such as its RMSE. It is checked before the time is used."""
    libraries: set[str] = field(default_factory=set)


@dataclass
class Row:
    work: str
    peer: str
    ours: Timing
    theirs: Timing
    required: float
    """The least speed-up that the project asks of itself."""
    note: str = ""

    @classmethod
    def alone(cls, work: str, ours: Timing, limit: float | None, note: str = "") -> Self:
        """For work without a peer. Its limit in seconds, if it has one, takes the peer's place."""
        return cls(work, "The limit" if limit else "", ours, Timing(limit or ours.seconds, None), 1, note)

    @property
    def speed_up(self) -> float:
        return self.theirs.seconds / self.ours.seconds


def measure(work: Work, summarise: Callable[[Any], Any], budget: float = 1.5, long: float = 10) -> Timing:
    """The best time of the calls that fill `budget` seconds. There are at least two, unless the first takes `long`."""
    times: list[float] = []
    spent = 0.0  # Without the first call, which may load or compile code.
    while spent < budget if len(times) > 1 else sum(times) <= long:
        result = None  # Freed before the clock starts.
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        spent += times[-1] * (len(times) > 1)
    libraries = {
        f"{pool['prefix']} {pool['version']}: {pool['architecture']}, {pool['num_threads']} threads"
        for pool in threadpool_info()
        if "architecture" in pool
    }
    return Timing(min(times), summarise(result), libraries)


def peak_bytes() -> int:
    """Of this process, on Linux."""
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def configure(threads: int, simd: str, match: str) -> None:
    """Gives later child processes one thread count, and OpenBLAS and faiss their best kernels for that SIMD level."""
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
    os.environ["LBPCORE_BENCHMARK_MATCH"] = match
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    if kernel := {"avx512": "SkylakeX", "avx2": "Haswell"}.get(simd):
        os.environ["OPENBLAS_CORETYPE"] = kernel
    if simd == "avx2":
        os.environ["FAISS_SIMD_LEVEL"] = "AVX2"


def thread_count() -> int:
    return int(os.environ["OMP_NUM_THREADS"])


def wanted(work: str) -> bool:
    """Whether `--match` asks for this row of a sweep."""
    return re.search(os.environ["LBPCORE_BENCHMARK_MATCH"], work) is not None


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def isolated(contender: Callable[[], _Result]) -> _Result:
    with new_process() as process:
        return process.submit(contender).result()


def race(ours: Callable[..., Timing], theirs: Callable[..., Timing], *arguments: Any, rounds: int = 2) -> list[Timing]:
    """The best round of each. They take turns, so that a busy spell on the machine hits both."""
    results = [[isolated(partial(contender, *arguments)) for contender in (ours, theirs)] for _ in range(rounds)]
    return [min(timings, key=lambda timing: timing.seconds) for timings in zip(*results, strict=True)]


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise RuntimeError(f"the times are not comparable: {fault}")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"
