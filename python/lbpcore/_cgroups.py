"""The CPU and memory limits that a container, Slurm or systemd has set for this process."""

import math
from collections.abc import Iterator

_MEMBERSHIP = "/proc/self/cgroup"
_ROOT = "/sys/fs/cgroup"


def cpu_limit() -> int | None:
    """In cores, rounded up."""
    quotas = (
        _numbers(f"{folder}/cpu.max") or _numbers(f"{folder}/cpu.cfs_quota_us", f"{folder}/cpu.cfs_period_us")
        for folder in _folders("cpu")
    )
    return min((math.ceil(quota[0] / quota[1]) for quota in quotas if len(quota) == 2), default=None)


def memory_limit() -> int | None:
    """In bytes."""
    paths = (f"{folder}/{name}" for folder in _folders("memory") for name in ("memory.max", "memory.limit_in_bytes"))
    return min((limit for path in paths for limit in _numbers(path)), default=None)


def _folders(controller: str) -> Iterator[str]:
    """Of this process's control group and each one above it, since all their limits apply.

    A container that sees the host's names for them has its own group at the root, which comes last.
    """
    for line in _text(_MEMBERSHIP).splitlines() or ["0::/", f"1:{controller}:/"]:
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # Version 2 names none, and has no subfolder.
            names = [name for name in group.split("/") if name]
            for depth in range(len(names), -1, -1):
                yield "/".join([f"{_ROOT}/{controller}" if controllers else _ROOT, *names[:depth]])


def _numbers(*paths: str) -> list[int]:
    """None where there is no limit, which is written as "max" or -1."""
    words = [word for path in paths for word in _text(path).split()]
    return list(map(int, words)) if all(word.isdecimal() and int(word) > 0 for word in words) else []


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:  # noqa: PTH123 (pathlib slows the import)
            return file.read()
    except OSError:
        return ""
