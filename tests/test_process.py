"""Forks, signals, threads, memory and imports."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import lbpcore
from lbpcore import KSVD, CoupledDictionary, _cgroups, _runtime, lbp, omp
from lbpcore.faces.detection.classic import load_dlib

LEVELS = ["baseline", "avx2", "avx512"]


@pytest.mark.parametrize("level", LEVELS[: LEVELS.index(lbpcore.info()["simd"])])
def test_the_kernel_tests_pass_at_each_lower_simd_level(level, python):
    assert python("import lbpcore; print(lbpcore.info()['simd'])", LBPCORE_SIMD=level) == level
    command = [sys.executable, "-m", "pytest", "-q", "-m", "kernels", "-p", "no:cacheprovider", Path(__file__).parent]
    done = subprocess.run(command, env=os.environ | {"LBPCORE_SIMD": level}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_an_unknown_simd_level_is_an_error(python):
    code = "import lbpcore\ntry: lbpcore.lbp([[1]])\nexcept ValueError as error: print(error)"
    assert python(code, LBPCORE_SIMD="avx3") == "LBPCORE_SIMD=avx3 must be baseline, avx2 or avx512"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(
    "before",
    [
        "pass",
        "from sklearn.cluster import KMeans; KMeans(4, n_init=1).fit(rows)",
        "threading.Thread(target=lambda: [work() for _ in range(300)], daemon=True).start()",
    ],
)
def test_a_forked_child_gives_the_same_answer(before, python):
    code = f"""
        import os, signal, threading, numpy as np, lbpcore
        rows = np.random.default_rng(0).normal(size=(5000, 64))
        def work():
            codes = lbpcore.omp(rows, rows[:100], 4, n_threads=2)
            return codes.data.tobytes() + lbpcore.lbp(rows, n_threads=2).tobytes()
        expected = work()
        {before}
        for _ in range(5):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                os._exit(work() != expected)
            assert os.waitpid(child, 0)[1] == 0
            assert work() == expected
        print("same", flush=True)
        os._exit(0)
    """
    assert python(code) == "same"


@pytest.mark.parametrize(
    "call",
    [
        "lbpcore.KSVD(256, max_iter=10**9).fit(rows[:20000, :64])",
        "lbpcore.invert(np.broadcast_to(lbpcore.lbp(rows[:512]), (1000, 512, 512)), lbpcore.Pattern.circular())",
        "lbpcore.metrics.all_pairs(*[np.resize(rows, (10**6, 8))] * 2, *[np.arange(10**6)] * 2)",
        "lbpcore.KMeans(2000, n_init=10**6).fit(rows)",
        "lbpcore.nearest_neighbors(*[np.broadcast_to(rows[0], (10**6, 512))] * 2, metric='l1')",
        "lbpcore.omp(np.broadcast_to(rows[0], (10**6, 512)), rows[:2000], max_error=0)",
        "lbpcore.omp(np.broadcast_to(rows[0], (10**6, 512)), rows[:2000], max_error=0, gram='never')",
    ],
)
def test_ctrl_c_ends_a_call_that_would_take_hours(call, python):
    code = f"""
        import os, signal, threading, numpy as np, lbpcore
        from lbpcore import KMeans, KSVD, omp
        rows = np.random.default_rng(0).standard_normal((20000, 512), np.float32)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(omp(rows[:3000], rows[:50], 2).nnz)
    """
    assert python(code) == str(2 * 3000 - 50)


def test_an_error_in_a_progress_callback_leaves_the_call(rng):
    with pytest.raises(ZeroDivisionError):
        KSVD(8, 2, progress=lambda done, total: 1 / (done - 3)).fit(rng.normal(size=(99, 5)))


def test_a_progress_bar_goes_to_standard_error(rng, capsys):
    KSVD(8, 2, progress=True).fit(rng.normal(size=(99, 5)))
    out, err = capsys.readouterr()
    assert out == ""
    assert "K-SVD" in err


def test_calls_from_several_threads_give_the_same_answers(rng):
    rows = rng.normal(size=(3000, 80))

    def work(_):
        atoms = KSVD(40, 3, max_iter=2, random_state=0).fit(rows).components_
        return atoms.tobytes() + omp(rows, atoms, 5).data.tobytes() + lbp(rows).tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(12))) == {work(0)}


@pytest.mark.parametrize(
    "call",
    [
        lambda: lbp(np.broadcast_to(np.zeros(1000, np.uint8), (10**8, 1000, 1000))),
        lambda: omp(np.ones((1, 2)), np.broadcast_to(np.ones(2), (10**7, 2)), 2, gram="always"),
        lambda: omp(np.broadcast_to(np.ones(9), (10**12, 9)), np.eye(9), 8),
        lambda: KSVD(10**7).fit(np.ones((2, 10**6))),
        lambda: CoupledDictionary().fit(np.broadcast_to(np.zeros(128, np.uint8), (10**9, 128, 128))),
    ],
)
def test_a_request_that_cannot_fit_gives_its_size(call):
    with pytest.raises(MemoryError, match=r"needs \d+\.\d+ GiB"):
        call()


def test_the_default_thread_count_follows_openmp_and_affinity(python):
    show = "import lbpcore; print(lbpcore.info()['threads'])"
    assert python(show, OMP_NUM_THREADS="5") == "5"
    with threadpool_limits(1, user_api="openmp"):
        assert lbpcore.info()["threads"] == 1
    if hasattr(os, "sched_setaffinity"):
        pin = "import os; os.environ.pop('OMP_NUM_THREADS', 0); os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
        assert python(f"{pin}; {show}") == "1"


@pytest.mark.parametrize(
    ("membership", "files", "threads", "memory"),
    [
        ("0::/", {"cpu.max": "250000 100000", "memory.max": "5000"}, 3, 5000),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 8, None),
        ("0::/slurm/job 7/step", {"slurm/job 7/memory.max": "700", "slurm/job 7/step/memory.max": "max"}, 8, 700),
        ("0::/a/b", {"a/cpu.max": "400000 100000", "a/b/cpu.max": "200000 100000", "c/cpu.max": "1 100000"}, 2, None),
        ("0::/as/the/host/names/it", {"cpu.max": "200000 100000"}, 2, None),
        ("3:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": "50000", "cpu/a/cpu.cfs_period_us": "100000"}, 1, None),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8, None),
        (
            "4:memory:/a:b\n0::/",
            {"memory/a:b/memory.limit_in_bytes": "900", "memory/memory.limit_in_bytes": "999"},
            8,
            900,
        ),
    ],
)
def test_the_limits_are_those_of_the_processs_own_control_group(
    membership, files, threads, memory, tmp_path, monkeypatch
):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(_cgroups, "_ROOT", str(tmp_path))
    monkeypatch.setattr(_cgroups, "_MEMBERSHIP", str(tmp_path / "membership"))
    monkeypatch.setattr(_runtime, "_cpu_quota", _runtime._cpu_quota.__wrapped__)
    with threadpool_limits(8, user_api="openmp"):
        assert lbpcore.info()["threads"] == threads
    assert _cgroups.memory_limit() == memory


@pytest.mark.parametrize(("module", "allowed"), [("lbpcore", "lbpcore numpy"), ("lbpcore.cli", "click lbpcore numpy")])
def test_importing_loads_no_heavy_package(module, allowed, python):
    code = f"""
        import sys
        before = set(sys.modules)
        import {module}
        print(*sorted({{name.partition(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names))
    """
    assert python(code) == allowed


def test_every_public_name_loads():
    assert all(getattr(lbpcore, name) is not None for name in lbpcore.__all__)


def test_the_types_that_calls_return_are_public():
    assert isinstance(lbpcore.nearest_neighbors([[0]], [[1]]), lbpcore.Neighbors)
    assert (lbpcore.Match._fields, lbpcore.Decision._fields) == (("name", "score"), ("score", "same"))
    assert lbpcore.Rectangle is lbpcore.privacy.Rectangle


def test_help_lists_every_command_without_importing_one(python):
    code = """
        import contextlib, sys
        from lbpcore.cli import main
        for words in (["--help"], ["train", "--help"]):
            with contextlib.suppress(SystemExit):
                main(words)
        print([name for name in sys.modules if name.startswith(("lbpcore.workflows", "sklearn", "PIL"))])
    """
    shown = python(code)
    assert all(f"  {name}  " in shown for name in ("deappear", "verify", "lbp-faces"))
    assert shown.endswith("[]")


def test_a_cpu_without_avx_is_told_so_before_dlib_can_crash(monkeypatch):
    monkeypatch.setattr(lbpcore._core, "lacks_avx", lambda: True)
    with pytest.raises(ImportError, match="need a CPU with AVX"):
        load_dlib("Finding faces")
