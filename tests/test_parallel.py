"""The worker pool."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import psutil
import pytest

from lbpcore._parallel import map_parallel
from lbpcore.workflows.batch import Batch

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@pytest.mark.parametrize("per_process", [0, 1])
def test_results_come_in_order_and_errors_keep_their_type(per_process):
    seen = []
    squares = map_parallel(lambda x: x * x, range(9), 3, lambda done, _: seen.append(done), "", per_process)
    assert (squares, seen) == ([x * x for x in range(9)], list(range(1, 10)))
    with pytest.raises(ZeroDivisionError):
        map_parallel(lambda x: 1 / x, range(-3, 4), 3, per_process=per_process)


def test_the_callers_joblib_backend_is_not_used():
    with joblib.parallel_config(backend="threading"):
        assert os.getpid() not in map_parallel(lambda _: os.getpid(), range(4), 2, per_process=1)


def test_a_worker_that_is_used_again_follows_the_current_folder_and_may_print(tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        assert set(map_parallel(lambda _: print("noise") or Path.cwd(), range(4), 2, per_process=1)) == {folder}


@posix
def test_a_dead_worker_and_an_odd_error_each_cost_one_item_and_one_line():
    def work(item):
        if item == "b.jpg":
            os.kill(os.getpid(), signal.SIGKILL)
        return {"a.jpg": 1, "d.jpg": 4, "e.jpg": 5}[item]

    batch = Batch(2)
    assert batch.each("", work, [f"{letter}.jpg" for letter in "abcde"], 1) == {"a.jpg": 1, "d.jpg": 4, "e.jpg": 5}
    assert batch.errors[0].startswith("b.jpg: its worker process was killed by signal 9")
    assert batch.errors[1:] == ["unexpected KeyError: 'c.jpg'"]


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_busy_workers_end_with_their_parent(how, tmp_path):
    code = """if True:
        import os, pathlib, signal, time
        from lbpcore._parallel import map_parallel
        signal.signal(signal.SIGINT, signal.default_int_handler)
        map_parallel(lambda _: (pathlib.Path(str(os.getpid())).touch(), time.sleep(600)), range(9), 2, per_process=1)
    """
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        while parent.poll() is None and len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.02)
        workers = psutil.Process(parent.pid).children()
        parent.send_signal(getattr(signal, how))
    assert len(workers) == 2
    deadline = time.monotonic() + 60
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(map(is_running, workers))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@posix
def test_a_forked_child_and_a_daemon_get_workers_of_their_own(python):
    code = """
        import multiprocessing, os
        from lbpcore._parallel import map_parallel
        def parents():
            return set(map_parallel(lambda _: os.getppid(), range(6), 2, per_process=1)) == {os.getpid()}
        assert parents()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(parents), parents())
    """
    assert python(code) == "True True"
