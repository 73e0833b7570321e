"""The threads, memory and progress reporting that a call to the core runs with."""

import os
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from lbpcore import _cgroups, _core
from lbpcore._arguments import whole_number

Progress: TypeAlias = Callable[[int, int], object] | bool | None
"""A function of (done, total), or True for a bar on standard error."""


@cache
def _cpu_quota() -> int | None:
    return None if "OMP_NUM_THREADS" in os.environ else _cgroups.cpu_limit()


@cache
def _memory_quota() -> int:
    return _cgroups.memory_limit() or 0


def thread_count(n_threads: int | None) -> int:
    """`n_threads`, or for None and -1 OpenMP's current count within the process's CPU quota."""
    if n_threads is not None and n_threads != -1:
        return whole_number("n_threads", n_threads, least=1, most=1024)
    threads = _core.default_threads()
    return min(threads, _cpu_quota() or threads)


def progress_callback(progress: Progress, label: str) -> Callable[[int, int], object] | None:
    """The function to report to, if any. `label` names the bar that True asks for."""
    if progress is None or progress is False:
        return None
    if callable(progress):
        return progress
    if progress is not True:
        raise TypeError(f"progress={progress!r} must be a function of (done, total), True or None")
    from tqdm import tqdm

    bar = tqdm(desc=label, leave=False)

    def show(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)
        if done == total:
            bar.close()

    return show


def execution(n_threads: int | None, progress: Progress = None, label: str = "") -> _core.Execution:
    if progress is None and n_threads is None:
        return _usual_execution(_core.default_threads())
    return _core.Execution(thread_count(n_threads), _memory_quota(), progress_callback(progress, label))


@cache
def _usual_execution(_openmp_threads: int) -> _core.Execution:
    """Making one would be a third of a small call."""
    return _core.Execution(thread_count(None), _memory_quota(), None)


def require_memory(n_bytes: float, purpose: str, limit: int | None = None) -> None:
    """Raises a MemoryError that gives the size, unless it fits this machine and container, and any `limit`."""
    _core.require_memory(
        n_bytes, purpose, _core.Execution(1, min(filter(None, (limit, _memory_quota())), default=0), None)
    )


def info() -> dict[str, str | int | bool]:
    """The version, the instruction set in use, whether OpenMP is built in, and the default thread count."""
    return {
        "version": _core.__version__,
        "simd": _core.simd_level(),
        "openmp": _core.has_openmp(),
        "threads": thread_count(None),
    }
