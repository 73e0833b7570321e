import numpy as np
import pytest
from numpy.testing import assert_allclose
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from lbpcore.metrics import psnr, ssim

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize(("ours", "theirs"), [(psnr, peak_signal_noise_ratio), (ssim, structural_similarity)])
def test_each_image_scores_as_in_scikit_image(ours, theirs, faces):
    first, second = faces[:100, 3:], faces[100:200, 3:]
    expected = np.array([theirs(a, b) for a, b in zip(first, second, strict=True)])
    assert_allclose(ours(first, second), expected)
    assert_allclose(ours(first * np.uint16(257), second * np.uint16(257)), expected)
    assert_allclose(ours(first / 255, second / 255, peak=1), expected)
    assert isinstance(ours(first[0], second[0]), float)


@pytest.mark.parametrize("shape", [(7, 7), (8, 134), (9, 135), (600, 263), (1, 40_000)])
def test_any_size_layout_and_pair_of_types_on_any_threads(shape, rng):
    first, second = rng.integers(0, 256, (2, *shape), np.uint8)
    for ours, theirs in [(psnr, peak_signal_noise_ratio), (ssim, structural_similarity)][: 1 + (shape[0] > 1)]:
        expected = pytest.approx(theirs(first, second), rel=1e-9, abs=1e-12)
        assert ours(first, second, n_threads=1) == ours(first, second, n_threads=3) == expected
        assert ours(np.asfortranarray(first), second.astype(">f4")) == expected
        assert ours(first[::-1, ::-1].astype(np.int64), second[::-1, ::-1]) == expected
        assert ours(np.pad(first, 1)[1:-1, 1:-1], second.astype(np.int16)) == expected


def test_equal_images_score_perfectly(faces):
    assert psnr(faces[0], faces[0]) == np.inf
    assert ssim(faces[0], faces[0]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (np.zeros((8, 8)), np.zeros((8, 9)), "differ in shape"),
        (np.zeros((6, 8)), np.zeros((6, 8)), "at least 7x7"),
        (np.zeros((8, 8)), np.full((8, 8), np.nan), "NaN"),
        (np.zeros((8, 8)), np.full((8, 8), 0.5), "peak=1"),
        (np.full((8, 8), 0.5), np.full((8, 8), 1.2), "peak=1"),
        (np.full((8, 8), 0.5), np.full((8, 8), 128, np.uint8), "one scale"),
        (np.zeros((8, 8), np.uint8), np.zeros((8, 8), np.uint16), "one scale"),
    ],
)
def test_bad_input_names_its_fault(first, second, message):
    with pytest.raises(ValueError, match=message):
        ssim(first, second)
