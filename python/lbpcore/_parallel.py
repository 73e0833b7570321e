"""Works through many files on several cores."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from lbpcore._runtime import Progress, progress_callback, thread_count

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

FACES_FOR_A_PROCESS = 100
"""Starting one takes about as long as finding this many."""


def map_files(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    n_threads: int | None,
    progress: Progress,
    label: str,
    per_process: int = 0,
) -> list[_Result]:
    """The results in order. An exception, Ctrl-C too, cancels the items that have not begun.

    Work that holds the GIL, as dlib does, gives `per_process`: the number of items that repay starting a process.
    """
    report = progress_callback(progress, label)
    results = []
    workers = min(thread_count(n_threads), 1 + len(items) // per_process if per_process else len(items))
    run = _in_turn if workers <= 1 else _in_processes if per_process else _in_threads
    with closing(run(work, items, workers)) as finished:
        for result in finished:
            results.append(result)
            if report:
                report(len(results), len(items))
    return results


def _in_turn(work: Callable[[_Item], _Result], items: Sequence[_Item], _workers: int) -> Generator[_Result, None, None]:
    yield from map(work, items)


def _in_threads(
    work: Callable[[_Item], _Result], items: Sequence[_Item], workers: int
) -> Generator[_Result, None, None]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def _in_processes(
    work: Callable[[_Item], _Result], items: Sequence[_Item], workers: int
) -> Generator[_Result, None, None]:
    from joblib import Parallel, delayed

    # Without max_nbytes, joblib would pass large arrays, such as photos, through temporary files.
    yield from Parallel(workers, return_as="generator", max_nbytes=None)(map(delayed(work), items))
