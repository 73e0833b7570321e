import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from lbpcore import Pattern, invert, invert_histograms, lbp, lbp_histograms
from lbpcore.compat.lbph_file import LbphSettings
from lbpcore.compat.opencv import lbph_histograms
from lbpcore.experiments.demo import face_crops
from lbpcore.experiments.inversion_faces import read_lfw
from lbpcore.inversion.neural.grids import RING, mirrored, root_grids
from lbpcore.inversion.neural.histogram_inverter import _are_opencvs
from lbpcore.inversion.neural.runner import Runner
from lbpcore.metrics import psnr, ssim

FACES = face_crops(12, seed=2, size=128)
OPENCVS = lbph_histograms(FACES, LbphSettings(), None)


def likeness(faces, originals=FACES):
    return np.mean([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(faces, originals, strict=True)])


def test_each_face_comes_back_from_opencvs_histograms_and_from_ours():
    for histograms in (OPENCVS, OPENCVS.reshape(-1, 64, 256), lbp_histograms(FACES)):
        faces = invert_histograms(histograms)
        assert (faces.shape, faces.dtype) == ((12, 128, 128), np.uint8)
        assert likeness(faces) > 0.75 > 0.5 > likeness(faces, np.roll(FACES, 1, axis=0))


@pytest.mark.parametrize(("size", "noise"), [((60, 72), 0), ((100, 100), 3), ((231, 260), 4), ((400, 400), 2)])
def test_a_box_of_another_size_with_a_webcams_noise_comes_back(size, noise, rng):
    boxes = np.array([Image.fromarray(face).resize(size) for face in FACES]) + rng.normal(0, noise, (12, *size[::-1]))
    assert likeness(invert_histograms(lbph_histograms(np.uint8(boxes.clip(0, 255)), LbphSettings(), None))) > 0.7


@pytest.mark.parametrize("normalize", ["l2", "sqrt", None])
def test_every_normalisation_and_ordering_gives_the_same_faces(normalize, rng):
    key = Pattern.square(1, rng.permutation(8))
    expected = invert_histograms(lbp_histograms(FACES[:3]))
    assert_allclose(invert_histograms(lbp_histograms(FACES[:3], key, normalize=normalize), key), expected, atol=1)


def test_the_histograms_of_even_one_face_show_which_pattern_made_them(rng):
    guess, noisy = Runner("histograms", None).open(), np.uint8(0.8 * FACES + rng.uniform(0, 30, FACES.shape))
    for images in (FACES, FACES // 8, noisy, FACES[:, ::2, ::2]):
        assert all(
            _are_opencvs(each.reshape(1, 64, 256), guess) for each in lbph_histograms(images, LbphSettings(), None)
        )
        assert not any(_are_opencvs(each[None], guess) for each in lbp_histograms(images))


@pytest.mark.parametrize("pattern", [RING, Pattern.square()])
def test_mirrored_grids_are_those_of_the_mirror_images(pattern):
    grids = (root_grids(lbp_histograms(each, pattern), pattern) for each in (FACES, FACES[..., ::-1]))
    assert_array_equal(mirrored(next(grids)), next(grids))


def test_any_batch_shape_and_thread_count_gives_the_same_faces():
    expected = invert_histograms(OPENCVS, n_threads=1)
    assert_array_equal(
        invert_histograms(OPENCVS.reshape(6, 2, 1, -1), n_threads=2), expected.reshape(6, 2, 1, 128, 128)
    )
    assert_allclose(invert_histograms(OPENCVS[5].tolist()), expected[5], atol=1)
    assert invert_histograms(OPENCVS[:0]).shape == (0, 128, 128)
    assert invert_histograms(lbp_histograms(np.zeros((3, 3)))).shape == (128, 128)


@pytest.mark.parametrize(
    ("histograms", "pattern", "cause"),
    [
        (np.ones((64, 59)), None, "TemplateInverter"),
        (1.0, None, "64 cells of 256 bins"),
        (np.ones((64, 256)), Pattern.circular(8, 2), "eight adjacent"),
        (np.full(16384, np.nan), None, "finite"),
        (-np.ones(16384), None, "not negative"),
        (np.zeros(16384), None, "all zeros"),
    ],
)
def test_bad_input_is_named(histograms, pattern, cause):
    with pytest.raises(ValueError, match=cause):
        invert_histograms(histograms, pattern)


def test_it_reaches_its_figures_on_lfw(lfw):
    faces = np.array(read_lfw(lfw, validation=False, n_threads=None, progress=False).test[::4])
    rebuilt = invert_histograms(lbph_histograms(faces, LbphSettings(), None))
    assert psnr(faces, rebuilt).mean() >= 20.4
    assert ssim(faces, rebuilt).mean() >= 0.7


@pytest.mark.trains
def test_training_and_refining_write_a_model_that_has_learnt(cli, people, tmp_path):
    for number, photo in enumerate(people[:, 0]):
        Image.fromarray(photo[: 250 - 60 * number]).save(tmp_path / f"{number}.png")
    train, first, second = (
        ("train", "inverter", tmp_path, "--source", "histograms"),
        tmp_path / "a.onnx",
        tmp_path / "b.onnx",
    )
    losses = json.loads(cli(*train, "-o", first, "--steps", 40, "--json").out)["losses"]
    refined = json.loads(cli(*train, "-o", second, "--start", first, "--steps", 1, "--json").out)["losses"]
    assert max(losses[-1], refined[0]) < losses[0] - 0.5
    assert_allclose(*(invert_histograms(OPENCVS[0], model=model) for model in (first, second)), atol=4)
    with pytest.raises(ValueError, match="--source codes"):
        invert(lbp(FACES[0]), model=first)
