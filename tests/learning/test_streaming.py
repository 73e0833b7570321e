import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from lbpcore import KSVD, Checkpoint, CoupledDictionary, KMeans, lbp, omp
from lbpcore.experiments.demo import face_crops, portrait
from lbpcore.learning.memory import limit_in_bytes
from lbpcore.metrics import psnr

SMALL = 400_000  # Bytes that hold a small model, but not the patches as floats.


@pytest.fixture(scope="module")
def patches(tmp_path_factory):
    path = tmp_path_factory.mktemp("mapped") / "patches.npy"
    np.save(path, sliding_window_view(portrait(), (6, 6))[::4, ::4].reshape(-1, 36) | 1)
    return np.load(path, mmap_mode="r")


def rmse(model, samples):
    return np.sqrt(np.mean((model.inverse_transform(model.transform(samples)) - samples) ** 2))


@pytest.mark.kernels
def test_a_streamed_iteration_is_two_gauss_seidel_sweeps_on_the_codes(rng):
    samples, start = rng.normal(size=(3000, 70)), rng.normal(size=(20, 70))
    atoms = start / np.linalg.norm(start, axis=1, keepdims=True)
    codes = omp(samples, atoms, 3).toarray()
    for atom in [*range(20)] * 2:
        atoms[atom] += codes[:, atom] @ (samples - codes @ atoms) / (codes[:, atom] @ codes[:, atom])
    model = KSVD(20, 3, 1, init=start, memory_limit=200_000).fit(samples)
    assert_allclose(model.components_, atoms / np.linalg.norm(atoms, axis=1, keepdims=True), atol=1e-10)
    assert model.errors_[0] == pytest.approx(np.sqrt(np.mean((samples - codes @ atoms) ** 2)))


@pytest.mark.parametrize("centred", [False, True])
def test_streamed_k_svd_ends_within_two_percent_on_any_threads(centred, patches):
    samples = patches - patches.mean(axis=1, keepdims=True, dtype=np.float32) if centred else patches
    whole = KSVD(64, 4, random_state=0).fit(samples)
    first, second = (KSVD(64, 4, random_state=0, memory_limit=SMALL, n_threads=n).fit(samples) for n in (1, 3))
    assert_array_equal(first.components_, second.components_)
    assert not np.array_equal(first.components_, whole.components_)
    assert rmse(first, samples) < 1.02 * rmse(whole, samples)


def test_a_streamed_coupled_dictionary_inverts_as_well():
    train, test = np.split(face_crops(1600, seed=2)[:, 4:20, 8:24], [1500])
    whole, streamed = (
        CoupledDictionary(n_atoms=64, random_state=0, memory_limit=limit).fit(train) for limit in (None, "3MB")
    )
    assert streamed.errors_[-1] != whole.errors_[-1]
    assert streamed.errors_[-1] < 1.02 * whole.errors_[-1]
    assert_allclose(streamed.glyph_mean_, whole.glyph_mean_, rtol=1e-6)
    assert psnr(test, streamed.invert(lbp(test))).mean() > psnr(test, whole.invert(lbp(test))).mean() - 0.3


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_streamed_k_means_is_lloyds_algorithm(metric, rng):
    samples, weights = rng.normal(size=(9000, 12)) + 3, np.r_[np.zeros(3000), rng.random(6000)]
    whole, streamed = (
        KMeans(7, metric, samples[:7], tol=1e-3, memory_limit=limit).fit(samples, sample_weight=weights)
        for limit in (None, SMALL)
    )
    assert_array_equal(streamed.labels_, whole.labels_)
    assert_allclose(streamed.cluster_centers_, whole.cluster_centers_, atol=1e-9)
    assert (streamed.inertia_, streamed.n_iter_) == (pytest.approx(whole.inertia_), whole.n_iter_)


def test_streamed_k_means_starts_well_and_fills_empty_clusters(patches):
    whole, streamed = (KMeans(16, random_state=0, memory_limit=limit).fit(patches) for limit in (None, 2 * SMALL))
    assert streamed.inertia_ < 1.02 * whole.inertia_
    assert_array_equal(streamed.predict(patches), streamed.labels_)
    far = KMeans(3, init=np.full((3, 36), 1e4), memory_limit=SMALL).fit(patches)
    assert len(set(far.labels_)) == 3


@pytest.mark.skipif(not os.path.exists("/proc/self/clear_refs"), reason="reads Linux's accounts")  # noqa: PTH110
@pytest.mark.parametrize(
    "fit",
    [
        "KSVD(64, max_iter=1, {}).fit(rows)",
        "KMeans(20, max_iter=1, {}).fit(rows)",
        "CoupledDictionary(None, 64, 8, 1, {}).fit(faces)",
    ],
)
def test_the_limit_bounds_the_memory(fit, python):
    code = f"""
        import re, numpy as np
        from pathlib import Path
        from lbpcore import CoupledDictionary, KMeans, KSVD
        def size(name):
            return int(re.search(name + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
        rows = np.random.default_rng(0).integers(0, 256, (60_000, 1024), np.uint8)
        faces, before = rows.reshape(-1, 32, 32), size("VmRSS")
        {fit.format("memory_limit='40MB', n_threads=2")}
        print(size("VmHWM") - before)
    """
    assert int(python(code)) < 45e6  # As floats, the samples take 246 MB.


def test_a_large_memory_map_streams_unasked(patches, monkeypatch):
    monkeypatch.setattr("lbpcore.learning.memory._MAPPED_LIMIT", SMALL)
    monkeypatch.setattr("lbpcore.learning.memory._USUAL_BLOCK_BYTES", SMALL)
    monkeypatch.setattr("lbpcore.learning.arguments.Samples.whole", None)
    assert KSVD(8, 2, 1).fit(patches[5:]).n_iter_ == KMeans(8, max_iter=1).fit(patches[5:]).n_iter_ == 1


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (
            KSVD(64, memory_limit=9999),
            r"even a block at a time, needs \d+\.\d+ KiB of memory, but the limit here is 9.76 KiB",
        ),
        (KSVD(8, update="exact", memory_limit=SMALL), r"update='exact' needs all the samples at once\) needs \d.* MiB"),
        (KMeans(metric="l1", memory_limit=SMALL), "medians"),
    ],
)
def test_what_cannot_fit_is_refused_with_its_size(model, cause, patches):
    with pytest.raises(MemoryError, match=cause):
        model.fit(patches)


def test_limits_are_read_as_people_write_them():
    assert list(map(limit_in_bytes, ["2GB", " 1.5 gib", "500M", "1e9", 3e9, 7])) == [2e9, 1.5 * 2**30, 5e8, 1e9, 3e9, 7]
    for limit in ("lots", "2,5GB", "-1", 0, np.inf):
        with pytest.raises(ValueError, match="memory_limit"):
            limit_in_bytes(limit)


def test_a_bad_row_in_a_later_block_can_be_found(rng):
    samples = rng.normal(size=(9000, 12))
    samples[8000, 3] = np.nan
    with pytest.raises(ValueError, match="NaN") as caught:
        KSVD(8, 2, random_state=0, memory_limit=100_000).fit(samples)
    assert sum(int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", str(caught.value))) == 8000


def stop_at(iteration):
    def progress(done, total):
        if done == iteration:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("options", [{}, {"update": "exact"}, {"memory_limit": SMALL}], ids=str)
def test_a_resumed_fit_ends_with_the_same_bytes(options, patches, tmp_path):
    model, checkpoint, seen = KSVD(40, 3, 7, random_state=0, **options), Checkpoint(tmp_path / "state", seconds=0), []
    expected = model.fit(patches).components_, model.errors_
    for iteration in (1, 4):
        with pytest.raises(KeyboardInterrupt):
            model.set_params(progress=stop_at(iteration)).fit(patches, checkpoint=checkpoint)
    model.set_params(progress=lambda done, _: seen.append(done), n_threads=3).fit(
        patches, checkpoint=tmp_path / "state"
    )
    assert seen == [5, 6, 7]
    assert_array_equal(model.components_, expected[0])
    assert_array_equal(model.errors_, expected[1])


def test_a_checkpoint_of_another_run_is_refused_and_a_full_disk_leaves_it_whole(patches, tmp_path, monkeypatch):
    checkpoint = Checkpoint(tmp_path / "state", seconds=0)
    with pytest.raises(KeyboardInterrupt):
        KSVD(9, 2, 3, progress=stop_at(1)).fit(patches, checkpoint=checkpoint)
    before = checkpoint.path.read_bytes()
    for model, samples, cause in [(KSVD(9, 3, 3), patches, "n_nonzero"), (KSVD(9, 2, 3), patches[::-1], "its samples")]:
        with pytest.raises(ValueError, match=f"differs in {cause}; delete it"):
            model.fit(samples, checkpoint=checkpoint)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        KSVD(9, 2, 3).fit(patches, checkpoint=checkpoint)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(("name", "limit", "error"), [("whole", None, 38.7762), ("streamed", 50_000, 40.9239)])
def test_a_checkpoint_of_format_1_resumes(name, limit, error, tmp_path):
    rows, seen = (np.arange(4000 * 6).reshape(4000, 6) ** 2 % 251).astype(np.uint8), []
    path = shutil.copy(Path(__file__).parents[1] / f"data/checkpoint-{name}-format-1.safetensors", tmp_path)
    model = KSVD(5, 2, 4, random_state=0, memory_limit=limit, progress=lambda done, _: seen.append(done))
    assert model.fit(rows, checkpoint=path).errors_[-1] == pytest.approx(error, rel=1e-3)
    assert seen == [3, 4]
