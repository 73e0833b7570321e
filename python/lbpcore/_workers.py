"""The pool's worker processes, each a new interpreter that takes pickled calls on its standard input.

A worker ends when that pipe closes, and so cannot outlive its parent, however the parent ends. It has one call at a
time, so its death fails that call alone. The pools of multiprocessing and joblib promise neither.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self
from weakref import WeakSet

import cloudpickle

_IDLE_SECONDS = 120
"""A worker is used again within this time. After twice as long it ends itself."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# glibc would otherwise hand a detector's buffers back to the system after each tile, which adds a third to its time.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_KEEP_MEMORY
            | os.environ
            | _ONE_THREAD
            | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            pipesize=2**20,
            start_new_session=True,  # Ctrl-C is for the parent alone.
        )
        self.last_used = time.monotonic()
        _living.add(self)

    def exchange(self, request: bytes) -> bytes:
        assert self.process.stdin
        assert self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply: bytes = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise ChildProcessError(f"its worker process {_cause_of_death(self.process.returncode)}") from None
        self.last_used = time.monotonic()
        return reply

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # Leaving the block closes the pipes, and waits.
            _living.discard(self)


_living: WeakSet[_Worker] = WeakSet()
_idle: list[_Worker] = []


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    hint = ", perhaps for lack of memory" if -status == signal.SIGKILL else ""
    return f"was killed by signal {-status} ({signal.strsignal(-status)}){hint}"


def _idle_or_new() -> _Worker:
    with suppress(IndexError):
        while True:
            worker = _idle.pop()
            if worker.process.poll() is None and time.monotonic() - worker.last_used < _IDLE_SECONDS:
                return worker
            worker.close()
    return _Worker()


class Crew:
    """The workers of one job. Leaving the block kills those that are still busy."""

    def __init__(self) -> None:
        self._busy: set[_Worker] = set()
        self._lock, self._ended = threading.Lock(), False

    def run(self, work: Callable[[Any], Any], item: Any) -> Any:
        """`work(item)` in a worker. Several threads may call it at once."""
        request = cloudpickle.dumps((Path.cwd(), work, item))
        with self._lock:
            if self._ended:
                raise ChildProcessError("its job was cancelled")
            self._busy.add(worker := _idle_or_new())
        reply = worker.exchange(request)
        with self._lock:
            self._busy.remove(worker)
            if self._ended:
                worker.close()
            else:
                _idle.append(worker)
        result, error = pickle.loads(reply)
        if error is not None:
            raise error
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        with self._lock:
            self._ended = True
            for worker in self._busy:
                worker.process.kill()


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def _disown() -> None:
    """A forked child must neither use its parent's workers, nor keep them alive by holding their pipes."""
    for worker in _living:
        for pipe in filter(None, (worker.process.stdin, worker.process.stdout)):
            with suppress(ValueError), open(os.devnull, "r+b") as nothing:  # noqa: PTH123
                os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)
    _disowned.extend(_living)
    _living.clear()
    _idle.clear()


_disowned: list[_Worker] = []  # Closing their pipes could wait for a lock that another thread held at the fork.
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)


def _answer(request: bytes) -> bytes:
    try:
        folder, work, item = pickle.loads(request)
        os.chdir(folder)
        return bytes(cloudpickle.dumps((work(item), None)))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return bytes(cloudpickle.dumps((None, error)))


def _serve() -> None:
    # The pipes move to descriptors of their own, where nothing that the work reads or prints can disturb them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(Empty, BrokenPipeError):
        while True:
            pickle.dump(_answer(requests.get(timeout=2 * _IDLE_SECONDS)), outgoing)
            outgoing.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
