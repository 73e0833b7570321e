import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

import lbpcore
from lbpcore import LBPFaces, Pattern, lbp
from lbpcore.faces import COMPONENTS, align
from lbpcore.io.people import draw_pairs
from lbpcore.verification.description import head_turns
from reference.learning import unit


@pytest.fixture(scope="module")
def data(people):
    """Aligned faces, pairs and their labels, from all but each person's last photo."""
    pairs = draw_pairs(np.arange(4).repeat(5), 40)
    return np.array([align(photo) for photo in people[:, :5].reshape(-1, 250, 250)]), pairs.indices, pairs.same


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_without_whitening_it_is_the_papers_method(metric, data):
    aligned = data[0]
    model = LBPFaces(6, metric, random_state=0, whiten=False).fit(aligned)
    codes = lbp(
        [gaussian_filter(np.float32(face), 1, mode="nearest", truncate=3) for face in aligned[:2]],
        Pattern.circular(8, 4),
    )
    cosines = []
    for (x, y, width, height), centroids in zip(COMPONENTS.values(), model.centroids_, strict=True):
        counts = np.array([np.bincount(each[y : y + height, x : x + width].ravel(), minlength=256) for each in codes])
        first, second = unit(cdist(np.sqrt(counts / (width * height)), centroids, metric))
        cosines.append(first @ second)
    templates = model.transform(aligned[:2])
    assert templates.shape == (2, 7 * 6)
    assert model.compare(*templates) == pytest.approx(np.mean(cosines), abs=1e-6)


@pytest.mark.parametrize(
    "options",
    [{}, {"illumination": True}, {"learn_weights": True}, {"n_poses": 2}, {"metric": "l1", "init": "uniform"}],
)
def test_new_photos_are_verified_before_and_after_saving(options, data, people, tmp_path):
    model = LBPFaces(8, random_state=0, **options).fit(*data)
    lbpcore.save(model, tmp_path / "model")
    loaded = lbpcore.load(tmp_path / "model")
    for other, same in ((people[0, 0], True), (people[1, 0], False)):
        decision = model.verify(people[0, 5], other)
        assert decision.same is same
        assert decision == loaded.verify(people[0, 5], other)
        assert decision.score == pytest.approx(model.similarity(other, people[0, 5]))
    assert model.similarity(people[2, 5], people[2, 5]) == pytest.approx(model.weights_.sum(), abs=1e-5)


def test_each_pose_has_its_own_centroids_and_no_longer_counts_in_a_score(rng):
    poses, people = np.arange(300) % 2, np.arange(300) // 2
    histograms = np.float32(3 + rng.random((2, 7, 256))[poses] + 0.3 * rng.random((150, 7, 256))[people])
    plain, posed = (LBPFaces(21, random_state=0, n_poses=n).fit_histograms(histograms, turns=poses) for n in (1, 2))
    nearest = cdist(posed.centroids_[0], histograms[:, 0], "cosine").argmin(axis=1)
    assert poses[nearest].tolist() == [0] * 10 + [1] * 11
    for model, is_biased in ((plain, True), (posed, False)):
        templates = model.transform_histograms(histograms)
        assert (model.compare(templates[:-2], templates[2:]).mean() > 0.1) == is_biased
    with pytest.raises(ValueError, match="needs turns"):
        posed.fit_histograms(histograms)


def test_a_head_that_turns_the_other_way_has_the_opposite_turn(data):
    face = data[0][0]
    shifted = map_coordinates(face, np.indices(face.shape) - np.multiply.outer([0, 9], gaussian_bump()), order=1)
    straight, right, left = head_turns(np.array([face, shifted, shifted[:, ::-1]]))
    assert right > straight + 0.05
    assert left == pytest.approx(-right, abs=0.08)


def gaussian_bump():
    return np.exp(-np.square(np.indices((128, 128)) - [[[72]], [[64]]]).sum(axis=0) / 2 / 20**2)


def test_learned_weights_pass_over_a_component_that_is_noise(data, rng):
    aligned = data[0].copy()
    aligned[:, 88:] = rng.integers(0, 256, aligned[:, 88:].shape)
    weights = dict(
        zip(COMPONENTS, LBPFaces(8, random_state=0, learn_weights=True).fit(aligned, *data[1:]).weights_, strict=True)
    )
    assert min(weights, key=weights.get) == "mouth"


def test_illumination_normalisation_resists_side_light(data):
    face = data[0][0]
    lit = np.uint8(face * np.linspace(0.2, 1, 128))
    plain, normalised = (LBPFaces(illumination=on).histograms([face, lit]) for on in (False, True))
    assert np.linalg.norm(np.subtract(*normalised)) < 0.8 * np.linalg.norm(np.subtract(*plain))


def test_calibrating_keeps_a_false_accept_rate(data):
    aligned, pairs, same = data
    model = LBPFaces(8, random_state=0).fit(aligned).calibrate(aligned, pairs, same, far=0.1)
    scores = model.compare(*model.transform(aligned)[pairs[~same].T])
    assert (scores >= model.threshold_).sum() == 4


def test_one_face_or_none_can_be_transformed(data):
    model = LBPFaces(4, random_state=0).fit(data[0])
    assert_allclose(model.transform(data[0][3]), model.transform(data[0])[3], atol=1e-4)
    assert_array_equal(model.transform(data[0][:0]), np.empty((0, 28)))


def test_a_decision_needs_a_fit_a_threshold_and_two_faces(data, people):
    with pytest.raises(NotFittedError):
        LBPFaces().similarity(people[0, 0], people[0, 1])
    with pytest.raises(ValueError, match="no threshold"):
        LBPFaces(4).fit(data[0]).verify(people[0, 0], people[0, 1])
    with pytest.raises(ValueError, match="no face was found"):
        LBPFaces(4).fit(*data).verify(people[0, 0], np.zeros((200, 200), np.uint8))


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ({"n_clusters": 21}, lambda *data: data, "n_clusters=21.*there are 20"),
        ({"smoothing": -1}, lambda *data: data, "smoothing=-1"),
        ({"learn_weights": True}, lambda aligned, *_: [aligned], "needs pairs"),
        ({}, lambda aligned, *_: [aligned[:, :64]], "faces.align"),
        ({}, lambda aligned, pairs, same: (aligned, pairs), "together"),
        ({}, lambda aligned, pairs, same: (aligned, pairs + 5, same), "there are 20 faces"),
        ({}, lambda aligned, pairs, same: (aligned, pairs, same[1:]), "two integers for each"),
        ({}, lambda aligned, pairs, same: (aligned, pairs, same | True), "both"),
    ],
)
def test_bad_input_names_its_fault(options, change, message, data):
    with pytest.raises(ValueError, match=message):
        LBPFaces(**{"n_clusters": 4} | options).fit(*change(*data))
