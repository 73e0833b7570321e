"""Races a list of cases. Each library keeps one process for the whole list, and they take turns."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from benchmarks.harness import Row, Timing, measure, new_process, require, wanted


@dataclass(frozen=True)
class Case:
    work: str
    inputs: Callable[[], tuple[Any, ...]]
    ours: Callable[..., Any]
    peers: dict[str, Callable[..., Any]]
    cost: Callable[..., float] = lambda result, *_: float(np.mean(result))
    """From a result and the inputs to a number. A peer's must be within `tolerance` of ours."""
    tolerance: float = 1e-3
    """Or infinity, where the peer's definition differs."""
    random: bool = False
    """Where the algorithms differ, our cost may be any amount lower."""


Cases: TypeAlias = Callable[[], list[Case]]


def _time(cases: Cases, index: int, peer: str | None) -> Timing:
    warnings.simplefilter("ignore")
    case = cases()[index]
    inputs = case.inputs()
    work = partial(case.peers[peer] if peer else case.ours, *inputs)
    return measure(work, lambda result: case.cost(result, *inputs), budget=0.15, long=1.5)


def rows(cases: Cases, _faces: Path) -> Iterator[Row]:
    processes: defaultdict[str, Executor] = defaultdict(new_process)
    for index, case in enumerate(cases()):
        if not wanted(case.work):
            continue
        timings = {
            peer: processes[re.split("[ ,]", peer or "")[0]].submit(_time, cases, index, peer).result()
            for peer in (None, *case.peers)
        }
        mine = timings.pop(None)
        if not timings:
            yield Row.alone(case.work, mine, None)
            continue
        peer, theirs = min(timings.items(), key=lambda item: item[1].seconds)
        excess = (mine.outcome - theirs.outcome) / max(abs(theirs.outcome), 1e-3)
        fault = f"{case.work}: {mine.outcome} against {peer}'s {theirs.outcome}"
        require((excess if case.random else abs(excess)) <= case.tolerance, fault)
        yield Row(case.work, str(peer), mine, theirs, 2)
    for process in processes.values():
        process.shutdown()
