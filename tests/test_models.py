import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from safetensors.numpy import save_file
from sklearn.exceptions import NotFittedError

from lbpcore import KSVD, CoupledDictionary, FaceVerifier, KMeans, Pattern, lbp, load, save
from lbpcore.metrics import psnr
from lbpcore.storage import model_file
from lbpcore.storage.model_state import restore
from lbpcore.verification.formats import state_in_bytes

DATA = Path(__file__).parent / "data"


@pytest.fixture
def path(tmp_path):
    save(KSVD(3, 1, max_iter=2, random_state=0).fit(np.eye(4)), tmp_path / "model")
    return tmp_path / "model"


def test_a_coupled_dictionary_comes_back_whole(faces, tmp_path):
    pattern = Pattern.square(2).rotated(5)
    model = CoupledDictionary(pattern, np.int64(30), random_state=4, mirror=False).fit(faces[:60])
    save(model, tmp_path / "é 1.safetensors")
    loaded = load(str(tmp_path / "é 1.safetensors"))
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.errors_, model.errors_)
    assert_array_equal(loaded.invert(lbp(faces, pattern)), model.invert(lbp(faces, pattern)))


def test_a_ksvd_comes_back_without_the_settings_of_its_run(rng, tmp_path):
    samples, start = rng.normal(size=(50, 6)), np.asfortranarray(rng.normal(size=(8, 6)))
    model = KSVD(8, 2, init=start, random_state=rng, n_threads=3, progress=lambda *_: None).fit(samples)
    save(model, tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert (loaded.random_state, loaded.n_threads, loaded.progress, loaded.n_iter_) == (None, None, None, 20)
    assert_array_equal(loaded.init, start)
    assert_array_equal(loaded.transform(samples).toarray(), model.transform(samples).toarray())


def stripes(period):
    return np.uint8(np.indices((128, 128))[0] % period * 20)


def test_format_1_opens():
    ramps = np.uint8([np.add.outer(np.arange(8) * a, np.arange(8) * b) + 120 for a, b in [(9, 0), (0, 9), (-9, 5)]])
    model = load(DATA / "coupled-format-1.safetensors")
    assert model.pattern == Pattern.square().rotated(2)
    assert psnr(ramps, model.invert(lbp(ramps, model.pattern))).min() > 45
    codes = load(DATA / "ksvd-format-1.safetensors").transform([[0, 5, 0.0]])
    assert_array_equal(codes.toarray(), [[0, 5, 0]])
    assert load(DATA / "kmeans-format-1.safetensors").predict([[9.0], [1]]).tolist() == [1, 0]
    ours = load(DATA / "face-verifier-format-1.safetensors")
    assert ours.compare(*ours.transform([stripes(5), stripes(11).T])) == pytest.approx(0.91068, abs=1e-4)
    verifier = load(DATA / "lbp-faces-format-1.safetensors")
    first, again, other = verifier.transform([stripes(5), stripes(5), stripes(11).T])
    assert verifier.compare(first, again) >= verifier.threshold_ > verifier.compare(first, other)


def test_format_2_opens():
    decision = load(DATA / "face-verifier-format-2.safetensors").verify_aligned(stripes(5), stripes(11).T)
    assert (decision.score, decision.threshold) == pytest.approx((0.91068, 0.72943), abs=1e-4)
    verifier = load(DATA / "lbp-faces-format-2.safetensors")
    assert verifier.compare(*verifier.transform([stripes(5), stripes(9)])) == pytest.approx(-0.0215, abs=2e-3)


def test_format_1_of_the_face_model_for_cpp_opens():
    values, arrays = state_in_bytes((DATA / "face-model-format-1.lbpface").read_bytes())
    model = restore(FaceVerifier, values, arrays)
    assert model.compare(*model.transform([stripes(5), stripes(11).T])) == pytest.approx(0.91068, abs=1e-4)


def test_no_cut_or_changed_byte_passes_unnoticed(path):
    whole, atoms = path.read_bytes(), load(path).components_
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=str(path)):
                load(path)
    path.write_bytes(whole)
    assert_array_equal(load(path).components_, atoms)


def test_a_newer_format_is_refused_by_name(path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setitem(model_file.FORMAT_VERSIONS, "KSVD", 2)
        save(KSVD(1, 1).fit(np.eye(2)), path)
    with pytest.raises(ValueError, match=f"{path} has format 2.*upgrade"):
        load(path)


def test_other_files_are_refused_by_name(path):
    save_file({"weights": np.zeros(3)}, path)
    with pytest.raises(ValueError, match="not an lbpcore model"):
        load(path)
    with pytest.raises(FileNotFoundError, match="absent"):
        load(path.with_name("absent"))


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_save_leaves_the_earlier_file_and_nothing_else(failure, path, monkeypatch):
    def fail(_):
        raise failure

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        save(KSVD(1, 1).fit(np.eye(2)), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_saving_over_a_private_file_keeps_it_private(path):
    path.chmod(0o600)
    save(load(path), path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_only_fitted_models_are_saved(path):
    with pytest.raises(NotFittedError):
        save(KSVD(3), path)
    with pytest.raises(TypeError, match=r"save\(model, path\)"):
        save(path, KSVD(3))


def test_k_means_comes_back_whole(rng, tmp_path):
    samples = rng.normal(size=(50, 6))
    model = KMeans(4, "cosine", random_state=0).fit(samples)
    save(model, tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert (loaded.get_params(), loaded.inertia_) == (model.get_params(), model.inertia_)
    assert_array_equal(loaded.predict(samples), model.labels_)
