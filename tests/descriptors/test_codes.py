import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

from lbpcore import Pattern, lbp
from reference import lbp as reference

pytestmark = pytest.mark.kernels

DTYPES = [np.uint8, np.uint16, np.float32, np.float64]
BORDERS = ["edge", "reflect", "zero", "valid"]


def offset_patterns(reach):
    offsets = st.tuples(st.integers(-reach, reach), st.integers(-reach, reach)).filter(any)
    return st.lists(offsets, min_size=1, max_size=64, unique=True).map(Pattern.from_offsets)


squares = st.integers(1, 3).flatmap(lambda r: st.permutations(Pattern.square(r).offsets)).map(Pattern.from_offsets)


def tied_pixels(rng, shape, dtype):
    """Few values, so that ties are common, from all over the type's range."""
    if np.issubdtype(dtype, np.integer):
        top = np.iinfo(dtype).max
        values = [0, 1, top // 2, top // 2 + 1, top - 1, top]
    else:
        values = [-np.inf, -1, -0.0, 0, np.finfo(dtype).smallest_subnormal, 1, 1 + np.finfo(dtype).eps, np.inf]
    return rng.choice(np.array(values, dtype), shape)


@given(
    pattern=squares | offset_patterns(1) | offset_patterns(6),
    dtype=st.sampled_from(DTYPES),
    border=st.sampled_from(BORDERS),
    shape=st.tuples(st.integers(1, 3), st.integers(1, 20), st.integers(1, 200)),
    seed=st.integers(0, 99),
)
def test_codes_follow_the_definition(pattern, dtype, border, shape, seed):
    margin = 12 if border == "valid" else 0
    images = tied_pixels(np.random.default_rng(seed), (shape[0], shape[1] + margin, shape[2] + margin), dtype)
    codes = lbp(images, pattern, border)
    assert codes.dtype == np.min_scalar_type(2**pattern.n_bits - 1)
    assert_array_equal(codes, reference.lbp(images, pattern.offsets, border))


@pytest.mark.parametrize("n_bits", range(1, 65))
def test_every_number_of_bits(n_bits, rng):
    offsets = rng.permutation(reference.square_offsets(4))[:n_bits]
    image = tied_pixels(rng, (9, 300), np.uint8)
    assert_array_equal(lbp(image, Pattern.from_offsets(offsets)), reference.lbp(image, offsets))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("radius", [1, 2])
def test_every_width(dtype, radius, rng):
    for width in range(1, 131):
        images = tied_pixels(rng, (2, 7, width), dtype)
        assert_array_equal(lbp(images, Pattern.square(radius)), reference.lbp(images, reference.square_offsets(radius)))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(230, 1201), (15, 16390), (5, 33000), (9000, 150)])
def test_images_of_many_tiles_on_any_threads(shape, dtype, border, rng):
    image = tied_pixels(rng, shape, dtype)
    for offsets in (reference.square_offsets(1), [(2, -70), (-1, 3), (0, 65)]):
        expected = reference.lbp(image, offsets, border)
        for n_threads in (1, 3):
            assert np.array_equal(lbp(image, Pattern.from_offsets(offsets), border, n_threads=n_threads), expected)


@pytest.mark.parametrize("border", ["edge", "reflect", "valid"])
@pytest.mark.parametrize(
    "pattern",
    [
        *map(Pattern.square, (1, 2, 3)),
        *(Pattern.circular(*ring) for ring in [(8, 1), (16, 2), (24, 3), (7, 1.3), (32, 4), (64, 3.7)]),
    ],
)
def test_a_flat_image_sets_every_bit(pattern, border):
    levels = np.arange(256, dtype=np.uint8)[:, None, None] * np.ones((9, 9), np.uint8)
    for images in (levels, levels / 255, np.float32(levels / 255)):
        assert (lbp(images, pattern, border) == pattern.n_bins - 1).all()


@pytest.mark.parametrize("pattern", [Pattern.square(2), Pattern.circular(16, 2), Pattern.circular(11, 1.9)])
@pytest.mark.parametrize("dtype", DTYPES)
def test_interior_codes_ignore_position_and_brightness(pattern, dtype, rng):
    image = rng.integers(0, 4, (40, 150)).astype(dtype)
    codes = lbp(image, pattern)
    assert_array_equal(lbp(image[5:30, 17:120], pattern, "valid"), codes[7:28, 19:118])
    assert_array_equal(lbp(image + 252, pattern), codes)


def test_each_neighbour_has_its_documented_bit():
    for (y, x), bit in np.ndenumerate([[128, 1, 2], [64, 0, 4], [32, 16, 8]]):
        image = np.zeros((3, 3), np.uint8)
        image[y, x] = 25
        image[1, 1] = 10
        assert lbp(image)[1, 1] == bit


def test_the_low_byte_of_uint16_counts():
    image = np.full((3, 3), 0x1200, np.uint16)
    image[1, 1] += 1
    assert (lbp(image)[1, 1], lbp(image & 0xFF00)[1, 1]) == (0, 255)


@pytest.mark.parametrize("dtype", DTYPES)
def test_memory_layout_does_not_matter(dtype, rng, tmp_path):
    images = tied_pixels(rng, (4, 12, 1300), dtype)
    np.save(tmp_path / "images.npy", images)
    unaligned = np.frombuffer(b"\0" + images.tobytes(), dtype, offset=1).reshape(images.shape)
    for view in (
        np.asfortranarray(images),
        images[::2, ::3, ::2],
        images[::-1, ::-1],
        images[..., ::-1],
        images[:, 2:9, 5:1250],
        images[..., :1],
        images.reshape(2, 2, 12, -1).swapaxes(0, 1),
        np.broadcast_to(images[0, 0], images.shape),
        images.astype(images.dtype.newbyteorder()),
        np.load(tmp_path / "images.npy", mmap_mode="r"),
        unaligned,
    ):
        assert_array_equal(lbp(view), reference.lbp(view.astype(dtype), reference.square_offsets(1)))


@pytest.mark.parametrize("shape", [(0, 8, 8), (2, 0, 8, 8), (0, 5), (5, 0)])
def test_empty_input_gives_empty_codes(shape):
    assert lbp(np.zeros(shape, np.uint8)).shape == shape


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int16, np.int32, np.uint32, np.int64, np.float16])
def test_other_types_are_compared_exactly(dtype, rng):
    top = min(np.iinfo(dtype).max, 2**53) if np.issubdtype(dtype, np.integer) else 1
    image = rng.choice([top, top - 1, 0, -1], (9, 9)).astype(dtype)
    assert_array_equal(lbp(image, border="zero"), reference.lbp(image, reference.square_offsets(1), "zero"))


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("channels", [2, 3, 4])
@pytest.mark.parametrize("dtype", DTYPES)
def test_each_channel_is_coded_alone(axis, channels, dtype, rng):
    planes = tied_pixels(rng, (channels, 20, 1300), dtype)
    assert_array_equal(lbp(np.moveaxis(planes, 0, axis).copy(), channel_axis=axis), np.moveaxis(lbp(planes), 0, axis))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(3, 3), (9, 37), (300, 700)])
def test_nan_anywhere_is_an_error(shape, dtype, border):
    for place in [(0, 0), (-1, -1), (1, 1), (0, -1)]:
        image = np.zeros(shape, dtype)
        image[place] = np.nan
        with pytest.raises(ValueError, match="NaN"):
            lbp(image, border=border)


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        (np.zeros((480, 640, 3)), {}, r"\(480, 640, 3\).*colour.*channel_axis"),
        (np.zeros((2, 32, 32, 4)), {}, "channel_axis"),
        (np.zeros((48, 64, 1)), {}, "channel_axis"),
        (Image.new("P", (9, 9)), {}, "palette"),
        ([np.zeros((9, 9)), np.zeros((8, 9))], {}, "differ in shape"),
        (np.zeros(9), {}, "height and width"),
        (np.zeros((9, 9)), {"channel_axis": 0}, "and channels"),
        (np.zeros((9, 9), complex), {}, "complex"),
        (np.full((9, 9), 2**53 + 1), {}, "exactly"),
        (np.zeros((2, 9)), {"border": "valid"}, "at least 3x3 pixels, not 2x9"),
        (np.zeros((9, 9)), {"border": "wrap"}, "border='wrap'.*'edge'"),
        (np.zeros((9, 9)), {"pattern": 8}, "must be a Pattern"),
        (np.zeros((9, 9)), {"n_threads": 0}, "n_threads=0"),
    ],
)
def test_bad_input_names_its_fault(images, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lbp(images, **options)
