"""Works through many files on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lbpcore._runtime import Progress, progress_callback, thread_count

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def map_files(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    n_threads: int | None,
    progress: Progress,
    label: str,
) -> list[_Result]:
    """The results in order. An exception, Ctrl-C too, cancels the items that have not begun."""
    report = progress_callback(progress, label)
    results = []
    pool = ThreadPoolExecutor(thread_count(n_threads))
    try:
        for result in pool.map(work, items):
            results.append(result)
            if report:
                report(len(results), len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
