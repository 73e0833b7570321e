"""The threads, memory and progress reporting that a call to the core runs with."""

import math
import os
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from lbpcore import _core
from lbpcore._arguments import whole_number

Progress: TypeAlias = Callable[[int, int], object] | bool | None
"""A function of (done, total), or True for a bar on standard error."""

_CGROUP = "/sys/fs/cgroup"


def _cgroup_numbers(*names: str) -> list[int]:
    """The numbers in a container's control files, or none where there is no such limit."""
    numbers: list[int] = []
    try:
        for name in names:
            with open(f"{_CGROUP}/{name}", encoding="ascii") as file:  # noqa: PTH123 (pathlib slows the import)
                numbers += map(int, file.read().split())
    except (OSError, ValueError):  # "max" stands for no limit.
        return []
    return numbers if all(number > 0 for number in numbers) else []


@cache
def _cpu_quota() -> int | None:
    quota = _cgroup_numbers("cpu.max") or _cgroup_numbers("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return math.ceil(quota[0] / quota[1]) if quota and "OMP_NUM_THREADS" not in os.environ else None


@cache
def _memory_quota() -> int:
    return next(iter(_cgroup_numbers("memory.max") or _cgroup_numbers("memory/memory.limit_in_bytes")), 0)


def thread_count(n_threads: int | None) -> int:
    """`n_threads`, or for None and -1 OpenMP's current count within the container's quota."""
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
