"""The one worker pool. It is a pool of threads; for work that holds the GIL, each thread drives a process."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from typing import TypeVar

from lbpcore._runtime import Progress, progress_callback, thread_count

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Starting a process takes about as long as finding the main face in so many photos, or every face in so many.
FACES_PER_PROCESS = 40
PHOTOS_PER_PROCESS = 2


def map_parallel(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    n_threads: int | None,
    progress: Progress = None,
    label: str = "",
    per_process: int = 0,
) -> list[_Result]:
    """The results in order. The first exception cancels the rest. The arguments are those of `outcomes`."""
    with closing(outcomes(work, items, n_threads, progress, label, per_process)) as each:
        return [outcome.result() for outcome in each]


def map_stream(
    work: Callable[[_Item], _Result], items: Iterable[_Item], n_threads: int | None, most_ahead: int
) -> Iterator[_Result]:
    """The same for more items than fit in memory. The pool works on while the caller uses a result."""
    if thread_count(n_threads) == 1:
        yield from map(work, items)
        return
    with _pool(thread_count(n_threads)) as pool:
        futures = (pool.submit(work, item) for item in items)
        ahead = deque(islice(futures, most_ahead))
        while ahead:
            yield ahead.popleft().result()
            ahead.extend(islice(futures, 1))


def outcomes(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    n_threads: int | None,
    progress: Progress = None,
    label: str = "",
    per_process: int = 0,
) -> Generator[Future[_Result], None, None]:
    """A finished future for each item, in order. Closing the generator, as Ctrl-C does, cancels the rest.

    Work that holds the GIL, as dlib does, gives `per_process`: the number of items that repay starting a process. If a
    process dies, only the item that it had fails, with a ChildProcessError.
    """
    report = progress_callback(progress, label)
    workers = min(thread_count(n_threads), len(items), 1 + len(items) // per_process if per_process else len(items))
    futures: Iterable[Future[_Result]]
    with ExitStack() as stack:
        if workers <= 1:
            futures = map(partial(run_here, work), items)
        else:
            pool = stack.enter_context(_pool(workers))
            if per_process:
                from lbpcore._workers import Crew

                work = partial(stack.enter_context(Crew()).run, work)
            futures = [pool.submit(work, item) for item in items]
        for done, future in enumerate(futures, 1):
            future.exception()  # This waits for it.
            if report:
                report(done, len(items))
            yield future


@contextmanager
def _pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def run_here(work: Callable[[_Item], _Result], item: _Item) -> Future[_Result]:
    future: Future[_Result] = Future()
    try:
        future.set_result(work(item))
    except Exception as error:
        future.set_exception(error)
    return future
