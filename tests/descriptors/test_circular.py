import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.ndimage import map_coordinates

from lbpcore import Pattern, lbp
from reference import lbp as reference

pytestmark = pytest.mark.kernels

DTYPES = [np.uint8, np.uint16, np.float32, np.float64]
MAPPINGS = ["uniform", "rotation", "rotation_uniform"]


def tied_pixels(rng, shape, dtype):
    """Whole numbers with many ties, at both ends of a range in which the type's arithmetic is exact."""
    top = 255 if dtype in (np.uint8, np.float32) else 65535
    return rng.choice(np.array([0, 1, 2, top // 2, top // 2 + 1, top - 1, top], dtype), shape)


@given(
    ordering=st.integers(1, 64).flatmap(lambda points: st.permutations(range(points))),
    radius=st.sampled_from([0.3, 1, 1.5, 2, 3, 5.25]) | st.floats(0.01, 6),
    dtype=st.sampled_from(DTYPES),
    border=st.sampled_from(["edge", "reflect", "zero", "valid"]),
    shape=st.tuples(st.integers(1, 2), st.integers(1, 12), st.integers(1, 300)),
    seed=st.integers(0, 99),
)
def test_codes_follow_the_documented_weights(ordering, radius, dtype, border, shape, seed):
    margin = 12 if border == "valid" else 0
    images = tied_pixels(np.random.default_rng(seed), (shape[0], shape[1] + margin, shape[2] + margin), dtype)
    pattern = Pattern.circular(len(ordering), radius, ordering)
    offsets = reference.circle_offsets(len(ordering), radius)[ordering]
    assert_array_equal(lbp(images, pattern, border), reference.lbp(images, offsets, border))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("mapping", ["raw", "uniform"])
def test_images_of_many_tiles_on_any_threads(dtype, mapping, rng):
    image = tied_pixels(rng, (90, 2500), dtype)
    expected = reference.labels(reference.lbp(image, reference.circle_offsets(10, 2.5), "reflect"), 10, mapping)
    for n_threads in (1, 3):
        assert_array_equal(
            lbp(image, Pattern.circular(10, 2.5, None, mapping), "reflect", n_threads=n_threads), expected
        )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_bits_are_those_of_true_interpolation_but_for_near_ties(dtype, rng):
    image = rng.random((40, 40)).astype(dtype)
    codes = lbp(image, Pattern.circular(13, 2.2))
    for bit, offset in enumerate(reference.circle_offsets(13, 2.2)[::-1]):
        gap = map_coordinates(image, np.indices(image.shape) + offset[:, None, None], order=1, mode="nearest") - image
        clear = np.abs(gap) > 2e-4
        assert clear.mean() > 0.9
        assert_array_equal((codes >> bit & 1)[clear], gap[clear] > 0)


@pytest.mark.parametrize(("points", "radius"), [(8, 1), (12, 1.5), (16, 2), (24, 3), (64, 5)])
@pytest.mark.parametrize("scale", [1, 1 / 255, np.float32(1 / 255)])
def test_turning_or_mirroring_the_image_only_moves_the_bits(points, radius, scale, rng):
    image = rng.integers(100, 104, (30, 30), dtype=np.uint8) * scale
    pattern = Pattern.circular(points, radius)
    assert_array_equal(lbp(np.rot90(image), pattern), np.rot90(lbp(image, pattern.rotated(points // 4))))
    mirrored = Pattern.circular(points, radius, [(-2 - place) % points for place in range(points)])
    assert_array_equal(lbp(image[::-1], pattern), lbp(image, mirrored)[::-1])


def test_each_point_has_its_documented_bit():
    for (y, x), bit in np.ndenumerate([[8, 4, 2], [16, 0, 1], [32, 64, 128]]):
        image = np.zeros((3, 3), np.uint8)
        image[y, x] = 25
        image[1, 1] = 10
        assert lbp(image, Pattern.circular())[1, 1] == bit


@pytest.mark.parametrize("points", [24, 32, 64])
def test_zeros_set_every_bit(points):
    assert (lbp(np.zeros((5, 5), np.uint8), Pattern.circular(points, 3), "zero") == 2**points - 1).all()


def mapped(codes, n_bits, mapping):
    """Labels of chosen codes, from a column of pixels for each."""
    bits = [[code >> bit & 1 for code in codes] for bit in range(n_bits)]
    image = np.uint8([*np.zeros_like(bits), np.ones(len(codes)), *bits])
    pattern = Pattern.from_offsets([(dy, 0) for dy in range(n_bits, 0, -1)], mapping)
    labels = lbp(image, pattern, "valid")[0]
    assert labels.dtype == np.min_scalar_type(pattern.n_bins - 1)
    return labels.tolist(), pattern.n_bins


@pytest.mark.parametrize("mapping", MAPPINGS)
@pytest.mark.parametrize("n_bits", range(1, 13))
def test_every_short_code_has_its_label(n_bits, mapping):
    labels, n_bins = mapped(range(2**n_bits), n_bits, mapping)
    assert labels == [reference.label(code, n_bits, mapping) for code in range(2**n_bits)]
    assert set(labels) == set(range(n_bins if n_bits > 3 or mapping == "rotation" else n_bins - 1))


@pytest.mark.parametrize(
    ("n_bits", "mapping"),
    [(n, name) for n in (15, 16, 17, 24, 31, 32, 33, 63, 64) for name in MAPPINGS if n <= 24 or name != "rotation"],
)
def test_long_codes_have_their_labels(n_bits, mapping, rng):
    runs = [(2**ones - 1) << start for ones in range(n_bits + 1) for start in range(n_bits)]
    codes = [(run | run >> n_bits) % 2**n_bits for run in runs]
    codes += [code ^ 1 << int(rng.integers(n_bits)) for code in codes[::3]]
    codes += [int.from_bytes(rng.bytes(8)) % 2**n_bits for _ in range(500)]
    labels, n_bins = mapped(codes, n_bits, mapping)
    assert labels == [reference.label(code, n_bits, mapping) for code in codes]
    assert max(labels) == n_bins - 1


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_what_cannot_be_interpolated_is_an_error(value):
    with pytest.raises(ValueError, match="NaN or infinity"):
        lbp([[0, value], [0, 0]], Pattern.circular())
