import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lbpcore import Pattern, lbp, lbp_histograms
from reference.lbp import reach

pytestmark = pytest.mark.kernels

PATTERNS = [
    Pattern.square(),
    Pattern.circular(8, 1, mapping="uniform"),
    Pattern.circular(11, 2),
    Pattern.circular(12, 1.5, mapping="rotation"),
    Pattern.circular(24, 3, mapping="uniform"),
    Pattern.circular(40, 2, mapping="rotation_uniform"),
]


def counted(image, pattern, regions, mask=None, border="edge"):
    """Counts from the code image, in which -1 marks what is not counted."""
    codes = lbp(image, pattern, border).astype(int)
    if border == "valid":
        codes = np.pad(codes, [(side, side) for side in reach(pattern.offsets)], constant_values=-1)
    if mask is not None:
        codes = np.where(mask, codes, -1)
    cells = [codes[max(y, 0) : y + height, max(x, 0) : x + width] for x, y, width, height in regions]
    return np.array([np.bincount(cell[cell >= 0], minlength=pattern.n_bins) for cell in cells])


def grid_regions(shape, grid):
    ys, xs = (np.arange(count + 1) * size // count for size, count in zip(shape, grid, strict=True))
    return [(x, y, w, h) for y, h in zip(ys, np.diff(ys), strict=False) for x, w in zip(xs, np.diff(xs), strict=False)]


@given(
    patterns=st.lists(st.sampled_from(PATTERNS), min_size=1, max_size=3),
    dtype=st.sampled_from([np.uint8, np.uint16, np.float32, np.float64]),
    border=st.sampled_from(["edge", "reflect", "zero", "valid"]),
    shape=st.tuples(st.integers(7, 60), st.integers(7, 150)),
    grid=st.none() | st.tuples(st.integers(1, 9), st.integers(1, 9)),
    mask_axes=st.sampled_from([0, 2, 3]),
    seed=st.integers(0, 99),
)
def test_counts_are_those_of_the_code_image(patterns, dtype, border, shape, grid, mask_axes, seed):
    rng = np.random.default_rng(seed)
    images = rng.integers(0, 4, (2, *shape)).astype(dtype)
    mask = rng.integers(0, 3, images.shape[-mask_axes:]) if mask_axes else None
    boxes = np.hstack([rng.integers(-5, shape[::-1], (6, 2)), rng.integers(6, 80, (6, 2))])
    cells = {"grid": grid} if grid else {"regions": boxes}
    histograms = lbp_histograms(images, patterns, **cells, mask=mask, normalize=None, border=border)
    assert histograms.dtype == np.float32
    for index, image in enumerate(images):
        regions, own_mask = grid_regions(shape, grid) if grid else boxes, mask[index] if mask_axes == 3 else mask
        assert_array_equal(
            histograms[index], np.hstack([counted(image, p, regions, own_mask, border) for p in patterns])
        )


@pytest.mark.parametrize("pattern", PATTERNS[:3])
@pytest.mark.parametrize("grid", [(1, 1), (1, 3), (7, 5), (40, 50)])
def test_a_large_image_counts_the_same_on_any_threads(grid, pattern, rng):
    image, mask = rng.integers(0, 9, (2, 700, 1301), dtype=np.uint8)
    expected = counted(image, pattern, grid_regions(image.shape, grid), mask)
    for n_threads in (1, 2, 7):
        assert np.array_equal(
            lbp_histograms(image, pattern, grid, mask=mask, normalize=None, n_threads=n_threads), expected
        )


def test_flat_and_random_images_give_one_length_and_count_every_pixel_once(rng):
    images = np.stack([np.zeros((37, 53)), rng.random((37, 53))])
    counts = lbp_histograms(images, normalize=None)
    assert counts.shape == (2, 64, 256)
    assert_array_equal(counts.sum(axis=1), [np.bincount(codes.ravel(), minlength=256) for codes in lbp(images)])
    assert_array_equal(lbp_histograms(images, grid=None, normalize=None)[:, 0], counts.sum(axis=1))
    assert lbp_histograms(images, normalize=None, border="valid").sum() == 2 * 35 * 51


def test_cells_slide_as_far_as_they_fit(faces):
    regions = [(x, y, 12, 10) for y in (0, 7, 14, 21) for x in (0, 5, 10, 15, 20)]
    assert_array_equal(lbp_histograms(faces[0], cell=(10, 12), step=(7, 5)), lbp_histograms(faces[0], regions=regions))
    assert_array_equal(lbp_histograms(faces[0], cell=8), lbp_histograms(faces[0], grid=4))


@pytest.mark.parametrize("normalize", ["l1", "l2", "sqrt"])
def test_each_pattern_is_normalised_alone_and_an_empty_cell_is_zeros(normalize, faces):
    mask = np.arange(32)[:, None] >= np.full(32, 16)
    result = lbp_histograms(faces[0], PATTERNS[:2], (2, 2), mask=mask, normalize=normalize)
    assert_array_equal(result[:2], 0)
    for pattern, part in zip(PATTERNS, np.split(result[2:], [256], axis=1), strict=False):
        counts = counted(faces[0], pattern, grid_regions((32, 32), (2, 2))[2:])
        shares = counts / np.linalg.norm(counts, 2 if normalize == "l2" else 1, axis=1, keepdims=True)
        assert_allclose(part, np.sqrt(shares) if normalize == "sqrt" else shares, rtol=2e-7)


def test_batches_channels_and_layouts(faces):
    planes = faces[:6].reshape(2, 3, 32, 32)
    mask = faces[9] > 100
    expected = lbp_histograms(faces[:6], mask=mask).reshape(2, 3, 64, 256)
    assert_array_equal(lbp_histograms(np.asfortranarray(planes), mask=np.asfortranarray(mask)), expected)
    colour = np.moveaxis(planes, 1, -1).copy()
    for given_mask in (mask, np.stack([mask, mask]), mask[None, ..., None]):
        assert_array_equal(lbp_histograms(colour, mask=given_mask, channel_axis=-1), expected)
    assert lbp_histograms(faces[:0]).shape == (0, 64, 256)


def test_the_largest_histogram_has_65536_bins(faces):
    pattern = Pattern.circular(16, 2)
    assert_array_equal(
        lbp_histograms(faces[0], pattern, 2, normalize=None), counted(faces[0], pattern, grid_regions((32, 32), (2, 2)))
    )


def test_nan_beside_a_region_is_an_error():
    image = np.zeros((9, 9))
    image[4, 4] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        lbp_histograms(image, regions=[(0, 0, 4, 4)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pattern": Pattern.square(3)}, "48 bits.*circular pattern with the uniform"),
        ({"pattern": Pattern.circular(64, 9)}, "64 bits.*65536"),
        ({"pattern": []}, "at least one pattern"),
        ({"grid": (0, 2)}, r"grid=\(0, 2\)"),
        ({"grid": (1, 2, 3)}, "one number, or two"),
        ({"grid": 10**6}, "limit"),
        ({"regions": [(0, 0, 4)]}, "x, y, width, height"),
        ({"regions": [(0, 0, 4.5, 4)]}, "whole numbers"),
        ({"regions": [(0, 0, -4, 4)]}, "has no pixel"),
        ({"regions": [(0, 25, 4, 4)]}, "30 wide and 20 high"),
        ({"regions": np.zeros((0, 4))}, "empty"),
        ({"cell": 21}, "does not fit"),
        ({"cell": 4, "step": 0}, "step"),
        ({"step": 4}, "step needs cell"),
        ({"mask": np.ones((30, 20))}, r"mask \(shape \(30, 20\)\)"),
        ({"mask": np.ones((3, 20, 30))}, "does not match"),
        ({"normalize": "max"}, "normalize='max'"),
    ],
)
def test_bad_input_names_its_fault(options, message):
    with pytest.raises(ValueError, match=message):
        lbp_histograms(np.zeros((2, 20, 30)), **options)
