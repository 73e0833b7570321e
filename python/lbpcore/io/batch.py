"""Works through many files on several cores."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from lbpcore._runtime import Progress, progress_callback, thread_count

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_ITEMS_FOR_A_PROCESS = 100  # Starting one takes about as long as finding this many faces.


def map_files(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    n_threads: int | None,
    progress: Progress,
    label: str,
    in_processes: bool = False,
) -> list[_Result]:
    """The results in order. An exception, Ctrl-C too, cancels the items that have not begun.

    `in_processes` is for work that holds the GIL, as dlib does.
    """
    report = progress_callback(progress, label)
    results = []
    with closing((_in_processes if in_processes else _in_threads)(work, items, thread_count(n_threads))) as finished:
        for result in finished:
            results.append(result)
            if report:
                report(len(results), len(items))
    return results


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

    processes = min(workers, 1 + len(items) // _ITEMS_FOR_A_PROCESS)
    yield from Parallel(processes, return_as="generator")(map(delayed(work), items))
