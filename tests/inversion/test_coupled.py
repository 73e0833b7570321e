import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

import lbpcore
from lbpcore import CoupledDictionary, Pattern, lbp
from lbpcore.metrics import psnr
from reference import learning as reference


@pytest.fixture(scope="module")
def model(faces):
    return CoupledDictionary(n_atoms=200, max_iter=3, random_state=0).fit(faces[50:])


@pytest.mark.parametrize(("size", "radius"), [(32, 1), (64, 1), (128, 1), (32, 2), (32, 3)])
def test_unseen_faces_beat_the_mean_face_and_every_wrong_key(size, radius, faces, rng):
    images = faces[:450].repeat(size // 32, axis=1).repeat(size // 32, axis=2)
    train, test = images[30:], images[:30]
    pattern = Pattern.square(radius, rng.permutation(24) if radius == 2 else None)
    model = CoupledDictionary(pattern, 150, max_iter=2, random_state=0, mirror=False).fit(train)
    right, *wrong = (psnr(test, model.invert(lbp(test, pattern.rotated(k)))).mean() for k in range(8))
    assert right > max(wrong)
    assert right > psnr(test, np.broadcast_to(train.mean(axis=0), test.shape)).mean() + 2


def test_a_glyph_is_coded_on_one_half_and_rebuilt_from_the_other(model, faces):
    glyphs = lbp(faces[:10])
    assert np.ptp(np.linalg.norm(model.glyph_atoms_, axis=1)) > 1e-4
    codes = reference.omp((glyphs - model.glyph_mean_).reshape(10, -1), model.glyph_atoms_, 5)
    expected = (codes @ model.pixel_atoms_).reshape(glyphs.shape) + model.pixel_mean_
    inverted = model.invert(glyphs, n_nonzero=5)
    assert inverted.dtype == np.uint8
    assert np.abs(inverted - expected.clip(0, 255)).max() <= 0.51


def test_any_leading_axes_and_number_types_invert(model, faces):
    glyphs = lbp(faces[:6])
    inverted = model.invert(glyphs)
    assert_array_equal(model.invert(glyphs.reshape(2, 3, 32, 32).astype(float)), inverted.reshape(2, 3, 32, 32))
    assert np.abs(model.invert(glyphs[0].tolist()).astype(int) - inverted[0]).max() <= 1
    assert model.invert(glyphs[:0]).shape == (0, 32, 32)


def test_faces_on_any_usual_scale_train_the_same_model(faces):
    def inverted(images):
        return CoupledDictionary(n_atoms=20, random_state=0).fit(images).invert(lbp(faces[:5]))

    train = faces[5:60]
    for images in (
        train / 255,
        train.astype(np.float32),
        train.astype(int),
        train * np.uint16(257),
        train * np.uint16(16),
        train / 254 + 0.002,
    ):
        assert psnr(inverted(train), inverted(images)).min() > 42


def test_a_few_repeated_faces_give_few_atoms_and_no_noise(faces):
    model = CoupledDictionary(random_state=0).fit(np.tile(faces[:10], (5, 1, 1)))
    assert len(model.glyph_atoms_) <= 20
    assert psnr(faces[:10], model.invert(lbp(faces[:10]))).min() > 40
    assert psnr(faces[10:40], model.invert(lbp(faces[10:40]))).min() > 10


def test_threads_do_not_change_a_byte(faces):
    models = [CoupledDictionary(n_atoms=260, max_iter=2, random_state=0, n_threads=n).fit(faces) for n in (1, 3)]
    assert len({model.pixel_atoms_.tobytes() + model.invert(lbp(faces)).tobytes() for model in models}) == 1


@pytest.mark.parametrize(
    ("options", "images", "message"),
    [
        ({}, np.zeros((8, 8), np.uint8), "batch"),
        ({}, np.zeros((0, 8, 8), np.uint8), "batch"),
        ({}, np.zeros((9, 8, 8, 3), np.uint8), "colour"),
        ({}, np.zeros((9, 8, 8), np.uint8), "different glyphs"),
        ({}, np.full((9, 8, 8), np.nan), "nan"),
        ({}, np.full((9, 8, 8), -1.0), "0 to 255"),
        ({"n_atoms": 4}, np.zeros((9, 8, 8)), "n_nonzero=8 exceeds n_atoms=4"),
        ({"pixel_weight": 0}, np.zeros((9, 8, 8)), "pixel_weight=0"),
    ],
)
def test_bad_training_input_names_its_fault(options, images, message):
    with pytest.raises(ValueError, match=message):
        CoupledDictionary(**options).fit(images)


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        (np.zeros((64, 16), np.uint8), r"\(64, 16\).*\(32, 32\)"),
        (np.full((32, 32), 256), "8 bits"),
        (np.full((32, 32), -1), "8 bits"),
        (np.full((32, 32), 0.5), "whole numbers"),
        (np.full((32, 32), np.nan), "NaN"),
    ],
)
def test_bad_codes_name_their_fault(codes, message, model):
    with pytest.raises(ValueError, match=message):
        model.invert(codes)


def test_3x3_codes_are_refused_by_a_5x5_model(faces):
    with pytest.raises(ValueError, match="too narrow"):
        CoupledDictionary(Pattern.square(2), 10).fit(faces[:20]).invert(lbp(faces[0]))


def test_inverting_needs_a_fit():
    with pytest.raises(NotFittedError):
        CoupledDictionary().invert(np.zeros((32, 32), np.uint8))


def test_codes_of_64_bits_train(faces):
    pattern = Pattern.circular(64, 3)
    model = CoupledDictionary(pattern, random_state=0).fit(faces[:20])
    assert psnr(faces[:20], model.invert(lbp(faces[:20], pattern))).min() > 40


def test_invert_takes_a_dictionary_or_its_file_under_any_ordering(faces, tmp_path):
    own, other = Pattern.square().rotated(1), Pattern.square(2).rotated(5)
    model = CoupledDictionary(own, n_atoms=20, random_state=0).fit(faces[:30])
    lbpcore.save(model, tmp_path / "named.onnx")
    expected = model.invert(lbp(faces[40:43], own))
    assert_array_equal(lbpcore.invert(lbp(faces[40:43], own), model=model), expected)
    assert_array_equal(lbpcore.invert(lbp(faces[40:43], other), other, model=tmp_path / "named.onnx"), expected)
    with pytest.raises(ValueError, match="the dictionary's are"):
        lbpcore.invert(lbp(faces[40]), Pattern.circular(8, 2), model=model)
