import copy
import pickle
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, uniform_filter

from lbpcore import FaceVerifier, load, save
from lbpcore.experiments.lfw_faces import align_lfw
from lbpcore.faces import YuNetDetector
from lbpcore.io.lfw import find_images, read_pairs

DATA = Path(__file__).parents[1] / "data"
NOISE = np.random.default_rng(0)


def levels(image):
    return np.uint8(np.clip(np.rint(image), 1, 255))


def framed(face, margin):
    return np.pad(face[margin:-margin, margin:-margin], margin)


def shares(faces, pairs):
    counts = Counter(FaceVerifier.pretrained().verify_aligned(*faces[list(pair)]).verdict for pair in pairs)
    return {verdict: counts[verdict] / counts.total() for verdict in ("same", "different", "unsure")}


def test_a_decision_unpacks_as_two_values_and_survives_copying(people):
    decision = FaceVerifier.pretrained().verify(people[0, 0], people[0, 1])
    score, same = decision
    assert (same, bool(decision), decision.verdict, decision.reason) == (True, True, "same", None)
    assert score >= decision.threshold >= FaceVerifier.pretrained().threshold_
    for again in (pickle.loads(pickle.dumps(decision)), copy.deepcopy(decision)):
        assert (again, vars(again)) == (decision, vars(decision))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda face: levels(face / 60), "too dark"),
        (lambda face: levels(gaussian_filter(face.astype(float), 9)), "too soft"),
        (lambda face: np.full_like(face, 128), "too soft"),
        (lambda face: levels(128 + face / 20 + NOISE.normal(0, 40, face.shape)), "too noisy"),
        (lambda face: framed(face, 40), "cut off"),
    ],
)
def test_a_useless_photo_is_not_even_the_same_as_itself(spoil, reason, aligned):
    face = spoil(aligned[0])
    for other in (face, aligned[0]):
        decision = FaceVerifier.pretrained().verify_aligned(face, other)
        assert (decision.verdict, decision.reason, decision.far) == ("unsure", reason, None)
        assert not decision
        assert not decision.same


def test_a_shared_flaw_and_a_stricter_rate_each_raise_the_threshold(aligned):
    model, faces = FaceVerifier.pretrained(), aligned[[0, 6]]
    thresholds = [model.verify_aligned(*faces, far=far).threshold for far in (0.1, 0.01, 1e-3, 1e-6)]
    assert all(a < b for a, b in pairwise(thresholds))
    assert model.verify_aligned(*faces).threshold == thresholds[1]
    assert model.verify_aligned(*levels(faces / 10)).threshold > thresholds[1]


def test_a_score_just_short_of_the_threshold_is_too_close_to_call(aligned):
    model = FaceVerifier.pretrained()
    model.threshold_ = model.verify_aligned(*aligned[:2]).score + 0.01
    assert repr(model.verify_aligned(*aligned[:2])).endswith("verdict='unsure', reason='too close to call')")


def test_a_model_of_format_1_is_unsure_of_flawed_photos_and_gives_no_rate(aligned):
    model = load(DATA / "face-verifier-format-1.safetensors")
    decision = model.verify_aligned(aligned[0], aligned[0])
    assert (decision.verdict, decision.far) == ("same", None)
    assert model.verify_aligned(*levels(aligned[[0, 0]] / 8)).reason == "too dark"


def test_the_bundled_model_gives_the_same_verdicts_from_a_file(aligned, tmp_path):
    save(FaceVerifier.pretrained(), tmp_path / "model")
    first, second = (
        model.verify_aligned(*aligned[:2]) for model in (FaceVerifier.pretrained(), load(tmp_path / "model"))
    )
    assert (first, vars(first)) == (second, vars(second))


def test_few_of_a_studios_strangers_are_called_the_same(studio):
    faces, count = studio.reshape(-1, 128, 128), len(studio)
    strangers = [(2 * a, 2 * ((a + step) % count)) for a in range(count) for step in (1, 2, 3)]
    assert shares(faces, np.arange(2 * count).reshape(-1, 2))["same"] >= 0.9
    for photos in (faces, levels(faces / 8), levels(uniform_filter(faces.astype(float), (1, 5, 5)))):
        assert shares(photos, strangers)["same"] <= 0.05
    assert all(FaceVerifier.pretrained().verify_aligned(*pair).far is None for pair in studio[:10])


def test_the_bundled_model_keeps_its_rates_on_lfws_test_pairs(lfw, tmp_path):
    pairs, model = read_pairs(lfw / "pairsDevTest.txt"), FaceVerifier.pretrained()
    faces = align_lfw(find_images(lfw, pairs.images), YuNetDetector(), tmp_path, None, False).faces
    scores = model.compare(*model.transform(faces)[pairs.indices.T])
    assert np.mean((scores >= model.threshold_) == pairs.same) >= 0.925
    assert shares(faces, pairs.indices[pairs.same])["same"] >= 0.68
    strangers = pairs.indices[~pairs.same]
    assert shares(faces, strangers)["same"] <= 0.01
    for photos in (
        faces / 8,
        uniform_filter(faces.astype(float), (1, 7, 7)),
        faces + NOISE.laplace(0, 12, faces.shape),
    ):
        assert shares(levels(photos), strangers[:200])["same"] <= 0.05
    assert shares(np.array([framed(face, 26) for face in faces]), strangers[:200])["same"] <= 0.05
