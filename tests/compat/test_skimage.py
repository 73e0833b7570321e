import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from skimage import feature

from lbpcore.compat.skimage import local_binary_pattern
from reference.images import KINDS, varied_image

pytestmark = [pytest.mark.kernels, pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")]

METHODS = ["default", "ror", "uniform", "nri_uniform", "var"]


def assert_same(image, *arguments):
    result = local_binary_pattern(image, *arguments)
    assert_array_equal(result, feature.local_binary_pattern(image, *arguments), strict=True)


@settings(max_examples=400)
@given(
    kind=st.sampled_from(KINDS),
    shape=st.tuples(st.integers(1, 20), st.integers(1, 140)),
    dtype=st.sampled_from([np.uint8, np.int8, np.uint16, np.int32, np.int64, np.float32, np.float64, bool]),
    points=st.sampled_from([4, 8, 16, 24]) | st.integers(1, 64),
    radius=st.sampled_from([1, 2, 3, 1.5, 0, -1]) | st.floats(0.1, 9),
    method=st.sampled_from(METHODS),
    seed=st.integers(0, 999),
)
def test_it_equals_scikit_image(kind, shape, dtype, points, radius, method, seed):
    assert_same(varied_image(kind, shape, dtype, seed), points, radius, method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_ties_far_from_the_origin_break_as_in_scikit_image(dtype, method):
    image = varied_image("ties", (80, 2300), dtype, 0)
    assert_same(image, 8, 1, method)
    assert_same(image.T[:, :20], 12, 2.5, method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("points", [31, 32, 33, 64])
def test_codes_overflow_as_in_scikit_image(points, method):
    assert_same(varied_image("photo", (20, 70), np.uint8, 1), points, 4, method)


@pytest.mark.parametrize("method", METHODS)
def test_nan_and_infinity_spread_as_in_scikit_image(method, rng):
    assert_same(rng.choice([0, 1, 2, 3, 4, 5, np.nan, np.inf, -np.inf], (30, 30)), 8, 1, method.upper())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros((9, 9, 3)), 8, 1), "2-dimensional"),
        ((np.zeros((9, 9)), 65, 1), "P=65"),
        ((np.zeros((9, 9)), 8, np.nan), "R=nan"),
        ((np.zeros((9, 9)), 8, 1, "riu2"), "'nri_uniform'"),
    ],
)
def test_bad_input_names_its_fault(arguments, message):
    with pytest.raises(ValueError, match=message):
        local_binary_pattern(*arguments)
