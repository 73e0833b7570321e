import pickle
from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from lbpcore import FaceVerifier, load, save
from lbpcore.verification.false_accepts import FalseAccepts
from reference.faces import face_features

PEOPLE = np.arange(24) // 6
PAIRS = np.transpose(np.triu_indices(24, 1))
SAME = np.equal(*PEOPLE[PAIRS.T])


@pytest.fixture(scope="module")
def fitted(aligned):
    return FaceVerifier().fit(aligned, PAIRS, SAME)


@pytest.mark.kernels
@pytest.mark.parametrize("cut", [0, 35])
def test_features_follow_their_definition(cut, aligned):
    face = aligned[7].copy()
    face[:, :cut] = face[:cut] = 0
    expected, is_missing = face_features(face)
    assert_allclose(FaceVerifier().features(face)[0], expected, atol=1e-6)
    assert is_missing.any() == (cut > 0)


@pytest.mark.kernels
def test_a_template_is_the_normalised_linear_map_of_its_features(aligned):
    model = FaceVerifier.pretrained()
    faces = aligned[:3].copy()
    faces[0, :35] = 0
    features, part = model.features(faces).astype(float), model.projection_
    reduced = np.einsum("ncb,ckb->nck", features, part.cell_weights.reshape(features.shape[1], -1, features.shape[2]))
    reduced = np.where(features.any(axis=2, keepdims=True), reduced, part.usual)
    expected = reduced.reshape(3, -1) @ part.weights.T + part.offsets
    templates = model.transform(faces)
    assert_allclose(templates, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-5)
    assert_array_equal(model.set_params(n_threads=1).transform(aligned[2] / 255), templates[2])
    assert templates[0].nbytes <= 2048
    assert model.transform(aligned[:0]).shape == (0, 384)


def test_a_mirror_image_is_nearly_the_same_face(aligned):
    model = FaceVerifier.pretrained()
    assert model.compare(*model.transform([aligned[0], aligned[0, :, ::-1]])) > 0.8


def test_the_bundled_model_is_small_and_each_copy_is_its_own(people):
    assert len((files("lbpcore") / "data" / "verifier.lbpface").read_bytes()) <= 5_000_000
    assert sum(len(each.read_bytes()) for each in (files("lbpcore") / "data").iterdir()) <= 16_000_000
    FaceVerifier.pretrained().threshold_ = 2
    assert FaceVerifier.pretrained().verify(people[0, 0], people[0, 1]).same
    with pytest.raises(ValueError, match="no face"):
        FaceVerifier.pretrained().similarity(people[0, 0], np.zeros((99, 99), np.uint8))


def test_labels_change_only_the_threshold_of_a_label_free_model(aligned, fitted):
    plain = FaceVerifier().fit(aligned)
    free = FaceVerifier(learn_metric=False).fit(aligned, PAIRS, SAME)
    assert plain.fingerprint() == free.fingerprint() != fitted.fingerprint()
    assert (plain.threshold_, free.threshold_ is None) == (None, False)
    with pytest.raises(ValueError, match="no false-accept rates"):
        plain.false_accept_rate(0.5)


def test_training_separates_unseen_photos(aligned):
    seen = np.arange(24) % 6 < 4
    model = FaceVerifier().fit_people(aligned[seen], PEOPLE[seen])
    templates = model.transform(aligned[~seen])
    scores = model.compare(templates[:, None], templates)
    same = np.equal.outer(PEOPLE[~seen], PEOPLE[~seen])
    assert scores[same].min() > scores[~same].max()


def test_calibration_sets_a_false_accept_rate_and_keeps_the_templates(aligned):
    model = FaceVerifier.pretrained().calibrate(aligned, PAIRS, SAME, far=0.1)
    scores = model.compare(*model.transform(aligned)[PAIRS[~SAME].T])
    assert np.count_nonzero(scores >= model.threshold_) == 21
    assert model.false_accept_rate(model.threshold_) == pytest.approx(0.1, abs=0.01)
    assert model.fingerprint() == FaceVerifier.pretrained().fingerprint()


def test_rates_match_a_known_distribution_and_err_high_beyond_it(rng):
    curve = FalseAccepts.of_impostors(np.tanh(rng.normal(0, 0.1, 200_000)))
    for rate in (0.3, 0.01, 0.001):
        assert norm.sf(np.arctanh(curve.threshold(rate)), scale=0.1) == pytest.approx(rate, rel=0.15)
        assert curve.rate(curve.threshold(rate)) == pytest.approx(rate)
    assert 1e-11 < norm.sf(np.arctanh(curve.threshold(1e-7)), scale=0.1) < 1e-7
    assert (curve.rate(-1), curve.threshold(1e-300) < 1) == (1, True)
    assert FalseAccepts.of_impostors(np.array([0.2])).threshold(0.01) > 0.2


def test_a_model_comes_back_whole_from_a_file_and_a_pickle(fitted, aligned, tmp_path):
    expected = fitted.transform(aligned[:2])
    save(fitted, tmp_path / "model")
    for model in (load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        assert_array_equal(model.transform(aligned[:2]), expected)
        assert (model.threshold_, model.threshold_at_far(0.01)) == (fitted.threshold_, fitted.threshold_at_far(0.01))
    with pytest.raises(NotFittedError):
        clone(fitted).transform(aligned)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda faces: FaceVerifier().fit(faces[:1]), "at least two faces"),
        (lambda faces: FaceVerifier().fit([faces[0]] * 3), "all alike"),
        (lambda faces: FaceVerifier(0).fit(faces), "n_components=0"),
        (lambda faces: FaceVerifier().fit(faces, PAIRS), "given together"),
        (lambda faces: FaceVerifier().fit_people(faces, ["a"]), "an entry for each"),
        (lambda faces: FaceVerifier.pretrained().transform(faces[:, :64]), "128x128"),
        (lambda faces: FaceVerifier.pretrained().compare(np.ones(3), np.ones(3)), "have 384 entries"),
        (lambda faces: FaceVerifier.pretrained().threshold_at_far(0), "between 0 and 1"),
        (lambda faces: FaceVerifier.pretrained().projection_.apply(np.ones((2, 3), np.float32), 1), "does not fit"),
        (lambda faces: FaceVerifier.pretrained().verify_aligned(faces[:2], faces[2]), "one face each"),
        (lambda faces: FaceVerifier.pretrained().verify_aligned(*faces[:2], far=1), "between 0 and 1"),
    ],
)
def test_bad_input_is_named(call, cause, aligned):
    with pytest.raises(ValueError, match=cause):
        call(aligned)
