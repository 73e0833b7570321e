import json
import os
import signal

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import lbpcore
from lbpcore import KSVD, CoupledDictionary, KMeans, Pattern, _runtime, lbp, lbp_histograms, omp
from lbpcore.experiments.demo import portrait

PATTERNS = [
    Pattern.square(),
    Pattern.square(3),
    Pattern.circular(12, 2.5, mapping="uniform"),
    Pattern.from_offsets([(0, 4)]),
]


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **local) as started:
        yield started


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        yield connected


@pytest.fixture
def rows(faces):
    return faces.reshape(-1, 4, 8, 4, 8).swapaxes(2, 3).reshape(-1, 64)


@settings(max_examples=60)
@given(
    st.sampled_from(PATTERNS),
    st.sampled_from(["edge", "reflect", "zero", "valid"]),
    st.tuples(st.integers(1, 30), st.integers(1, 30)),
    st.tuples(st.integers(1, 12), st.integers(1, 12)),
)
def test_codes_are_the_same_in_any_chunks(pattern, border, shape, chunks):
    shape = np.add(shape, 2 * np.array(pattern.reach) * (border == "valid"))
    image = np.random.default_rng(0).integers(0, 9, shape, np.uint8)
    lazy = lbp(da.from_array(image, chunks), pattern, border)
    assert_array_equal(lazy.compute(scheduler="sync"), lbp(image, pattern, border), strict=True)
    assert lazy.shape == lbp(image, pattern, border).shape


@pytest.mark.parametrize("border", ["reflect", "zero", "valid"])
def test_volumes_variants_labels_and_windows_equal_the_local_ones(border, rng):
    volumes, labels = rng.integers(0, 99, (2, 9, 20, 4), np.uint8), rng.integers(0, 4, (9, 20, 4))
    cube, masked = Pattern.cube(18, "count", spacing=(3, 1, 1)), np.ma.masked_less(volumes, 30)
    calls = [
        lambda lazy: lbp(lazy(volumes), cube, border),
        lambda lazy: lbp(lazy(volumes), cube, border, variant="clbp", channel_axis=0),
        lambda lazy: lbpcore.local_variance(lazy(volumes), cube, border),
        lambda lazy: lbp_histograms(lazy(volumes), cube, labels=lazy(labels), border=border),
        lambda lazy: lbpcore.lbp_top(lazy(masked), grid=2, border=border),
        lambda lazy: lbpcore.lbp_windows(lazy(volumes[0]), window=3, border=border, channel_axis=-1),
    ]
    for call in calls:
        result = call(lambda array: da.from_array(array, 3))
        assert_array_equal(result.compute(scheduler="sync"), call(lambda array: array), strict=True)
        assert result.shape == call(lambda array: array).shape


def test_codes_histograms_and_pursuits_on_a_cluster_equal_the_local_ones(client, rng, rows):
    colour = np.dstack([portrait(), portrait().T, ~portrait()])
    lazy, mask = da.from_array(colour, (200, 509, 2)), rng.random((512, 512)) < 0.5
    assert_array_equal(lbp(lazy, PATTERNS[2], channel_axis=-1).compute(), lbp(colour, PATTERNS[2], channel_axis=-1))
    options = {"grid": (3, 2), "mask": mask, "channel_axis": -1}
    assert_array_equal(lbp_histograms(lazy, **options).compute(), lbp_histograms(colour, **options))
    atoms = rng.normal(size=(90, 64))
    codes = omp(da.from_array(rows, (4000, 20)), atoms, 4)
    assert (codes.shape, codes.dtype) == ((len(rows), 90), np.float64)
    assert_allclose(codes.compute().toarray(), omp(rows, atoms, 4).toarray(), atol=1e-9)


def test_a_fitted_dictionary_codes_lazily(rows):
    model = KSVD(20, 3, 2, random_state=0).fit(rows[:500])
    codes = model.transform(da.from_array(rows[:900], 400))
    assert_allclose(codes.compute(scheduler="sync").toarray(), model.transform(rows[:900]).toarray(), atol=0.01)


def test_bad_arguments_fail_before_any_work():
    lazy = da.zeros((50, 50, 3), dtype=np.uint8)
    calls = {
        "looks like colour": lambda: lbp(lazy),
        "border='wrap'": lambda: lbp(lazy[..., 0], border="wrap"),
        "differ in their number of features": lambda: omp(lazy[..., 0], np.eye(3), 1),
        "medians.*cannot take a Dask array": lambda: KMeans(metric="l1").fit(lazy[..., 0]),
        "compute_chunk_sizes": lambda: KSVD(9).fit(lazy[lazy[:, 0, 0] > 0][..., 0]),
    }
    for cause, call in calls.items():
        with pytest.raises(ValueError, match=cause):
            call()


def test_fits_on_a_cluster_end_within_half_a_percent_of_streamed_ones(client, rows, faces):
    for model, samples, error in [
        (KSVD(48, 4, 6, random_state=0), rows, lambda fit: fit.errors_[-1]),
        (KMeans(12, "cosine", max_iter=6, random_state=0), rows, lambda fit: fit.inertia_),
        (CoupledDictionary(n_atoms=24, max_iter=3, random_state=0), faces, lambda fit: fit.errors_[-1]),
    ]:
        spread = error(model.fit(da.from_array(samples, len(samples) // 5 - 1)))
        limit = "5MB" if samples is faces else "1MB"
        assert spread == pytest.approx(error(model.set_params(memory_limit=limit).fit(samples)), rel=0.005)


def test_tasks_keep_to_one_thread(rows, faces, monkeypatch):
    asked, count = [], _runtime.thread_count
    monkeypatch.setattr(_runtime, "_usual_execution", _runtime._usual_execution.__wrapped__)

    def in_task(block):
        monkeypatch.setattr(_runtime, "thread_count", lambda n_threads: asked.append(n_threads) or count(n_threads))
        return block

    with dask.config.set(scheduler="sync"):
        lbp(da.from_array(faces, 99).map_blocks(in_task, meta=faces[:0])).compute()
        omp(da.from_array(rows, 5000), np.eye(64), 1).compute()
        KMeans(3, init=rows[:3], max_iter=2).fit(da.from_array(rows, 5000))
    assert asked.count(None) == 2  # k-means checks its start, and moves its centroids, in this process.
    assert set(asked) == {1, None}


def test_the_command_trains_on_a_scheduler(cluster, cli, faces, tmp_path, monkeypatch):
    np.save(tmp_path / "faces.npy", faces)
    monkeypatch.setattr("lbpcore.io.packed._CHUNK_BYTES", 300_000)
    command = ("train", "dictionary", tmp_path / "faces.npy", "--atoms", 24, "--iterations", 2, "--json", "-o")
    spread = json.loads(cli(*command, tmp_path / "a", "--scheduler", cluster.scheduler_address).out)
    streamed = json.loads(cli(*command, tmp_path / "b", "--memory-limit", "5MB").out)
    assert spread["rmse"] == pytest.approx(streamed["rmse"], rel=0.005)
    assert lbpcore.load(tmp_path / "a").glyph_atoms_.shape == (24, 1024)


def test_a_fit_survives_the_loss_of_a_worker(client, rows, tmp_path):
    def fatal(block, armed):
        try:
            armed.unlink()
        except FileNotFoundError:
            return block
        return os.kill(os.getpid(), signal.SIGKILL)

    armed = tmp_path / "armed"
    lazy, before = (
        da.from_array(rows, 2000).map_blocks(fatal, armed, meta=rows[:0]),
        set(client.run(os.getpid).values()),
    )
    model = KSVD(48, 4, 4, random_state=0)
    expected = model.fit(lazy).components_
    model.set_params(progress=lambda done, _: armed.touch() if done == 2 else None).fit(lazy)
    assert_array_equal(model.components_, expected)
    assert before - set(client.run(os.getpid).values())
