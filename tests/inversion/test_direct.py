import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from lbpcore import Pattern, invert, lbp
from lbpcore.experiments.demo import portrait
from lbpcore.metrics import psnr

BORDERS = ["edge", "reflect", "zero", "valid"]


def agreement(images, codes, pattern, border="edge"):
    return 1 - np.bitwise_count(lbp(images, pattern, border) ^ codes).mean() / pattern.n_bits


@pytest.mark.kernels
@settings(max_examples=100)
@given(
    st.integers(1, 3),
    st.sampled_from(BORDERS),
    st.integers(1, 40),
    st.integers(1, 70),
    st.sampled_from([1, 2, 5, 256]),
    st.integers(0, 2**32),
)
def test_a_square_patterns_codes_come_back_exactly(radius, border, height, width, levels, seed):
    rng = np.random.default_rng(seed)
    pattern = Pattern.square(radius, rng.permutation((2 * radius + 1) ** 2 - 1))
    extra = 2 * radius * (border == "valid")
    image = rng.integers(0, levels, (height + extra, width + extra), dtype=np.uint8)
    codes = lbp(image, pattern, border)
    result = invert(codes, pattern, border)
    assert (result.shape, result.dtype) == (image.shape, np.uint8)
    assert_array_equal(lbp(result, pattern, border), codes)


def test_a_ramp_through_every_level_has_only_one_answer():
    ramp = np.tile(np.arange(256, dtype=np.uint8).repeat(2), (9, 1))
    assert_array_equal(invert(lbp(ramp)), ramp)


def test_more_levels_than_8_bits_hold_still_give_the_picture():
    ramp = np.tile(np.arange(1000, dtype=np.uint16), (9, 1))
    assert np.corrcoef(invert(lbp(ramp)).ravel(), ramp.ravel())[0, 1] > 0.95


@pytest.mark.kernels
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    "pattern",
    [
        Pattern.circular(),
        Pattern.circular(16, 2),
        Pattern.circular(24, 3),
        Pattern.circular(7, 1.5),
        Pattern.from_offsets([(0, 1), (1, 0), (-2, 1)]),
    ],
    ids=repr,
)
def test_other_patterns_keep_most_bits_and_the_likeness(pattern, border, faces):
    codes = lbp(faces[:6], pattern, border)
    result = invert(codes, pattern, border)
    assert agreement(result, codes, pattern, border) > 0.98
    assert np.corrcoef(result.ravel(), faces[:6].ravel())[0, 1] > 0.6


@pytest.mark.parametrize("pattern", [Pattern.square(), Pattern.circular(8, 2)], ids=repr)
def test_the_result_is_the_same_on_any_threads_and_in_any_batch(pattern):
    codes = lbp(portrait()[:301, :499], pattern)
    alone = invert(codes, pattern, n_threads=1)
    assert_array_equal(invert(codes, pattern, n_threads=3), alone)
    assert_array_equal(invert(np.stack([codes[::-1], codes]), pattern, n_threads=2)[1], alone)
    assert np.corrcoef(alone.ravel(), portrait()[:301, :499].ravel())[0, 1] > 0.75


def test_damage_stays_local(faces):
    codes = lbp(faces[0])
    damaged = codes.copy()
    damaged[9:11, 9:11] ^= 0b1011_0110
    assert psnr(invert(codes), invert(damaged)) > 28


def test_colour_layouts_and_empty_batches(rng):
    codes = lbp(rng.integers(0, 256, (20, 30, 3), dtype=np.uint8), channel_axis=-1)
    result = invert(codes, channel_axis=-1)
    assert_array_equal(lbp(result, channel_axis=-1), codes)
    assert_array_equal(invert(np.asfortranarray(codes[..., 1].astype(">i8"))), result[..., 1])
    assert invert(np.zeros((0, 4, 5), np.uint8)).shape == (0, 4, 5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pattern": Pattern.circular(mapping="uniform")}, "only raw codes"),
        ({"pattern": Pattern.square(2)}, "too narrow"),
        ({"method": "magic"}, "must be one of 'direct', 'neural'"),
        ({"method": "direct", "model": "a.onnx"}, "takes no model"),
        ({"border": "wrap"}, "border='wrap'"),
        ({"codes": [[256]]}, "does not fit"),
        ({"codes": np.zeros((9, 9, 3), np.uint8)}, "looks like colour"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        invert(**{"codes": np.zeros((4, 4), np.uint8)} | arguments)
