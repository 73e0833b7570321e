"""The pixels are whole numbers of few bits, so that float32 holds every difference exactly, as the definitions do."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import uniform_filter

from lbpcore import Pattern, lbp, lbp_histograms, lbp_top, lbp_windows, local_variance
from reference import variants as reference

pytestmark = pytest.mark.kernels

VARIANTS = ["lbp", "ltp", "clbp", "var", "mrelbp"]
TYPES = st.sampled_from(["u1", "u2", "f4", "f8"])
BORDERS = st.sampled_from(["edge", "reflect", "zero", "valid"])
SEEDS, THREADS = st.integers(0, 2**32 - 1), st.sampled_from([1, 3])
FLAT = [Pattern.square(), Pattern.circular(8, 2, mapping="rotation"), Pattern.circular(11, 1.5, mapping="uniform")]
FLAT += [Pattern.circular(*each, mapping="rotation_uniform") for each in ((8, 1), (16, 4), (24, 8.5), (40, 3))]
SOLID = [Pattern.cube(6), Pattern.cube(18, "count"), Pattern.cube(26, "count", spacing=(2.5, 0.7, 1))]
SOLID += [Pattern.from_offsets([(-1.3, 0.4, 2), (2, 0, 0), (0, 0.5, 0.5)]), *FLAT[3].in_orthogonal_planes()]
CASES = st.sampled_from([(p, v) for p in FLAT + SOLID for v in VARIANTS if (p.ndim, v) != (3, "mrelbp")])


def drawn(rng, pattern, dtype, count=2):
    """Some are smooth, with many ties, and some are wide enough to be read in place."""
    least = 2 * np.array(pattern.reach) + (9 if pattern.ndim == 2 else 1)
    shape = least + rng.integers(0, [3, 12, 70][-pattern.ndim :])
    shape[-1] += 1100 * (rng.random() < 0.1)
    images = uniform_filter(rng.integers(0, 256, (count, *shape)), (1, *[rng.choice([1, 5])] * pattern.ndim))
    return (images * (257 if dtype == "u2" else 1)).astype(dtype)


def safe_edges(variances):
    """Edges that no rounding of a variance can cross."""
    ordered = np.unique(np.r_[variances.ravel(), 0, 1e12])
    gaps = np.flatnonzero(np.diff(ordered) > 1e-3 * ordered[1:] + 1e-6)[::7][:15]
    return (ordered[gaps] + ordered[gaps + 1]) / 2


def expected_bins(images, pattern, variant, border, masks):
    """The options to give, and for each image its pixels' bins, which of those count, and the number of bins."""
    options = {"variant": variant, "border": border}
    edges = np.arange(15)
    if variant == "var":
        variances = np.array([reference.planes(each, pattern, "lbp", border)[2] for each in images])
        options["variance_edges"] = edges = safe_edges(variances)
    found = [
        reference.planes(*(i, pattern, variant, border, m), edges=edges) for i, m in zip(images, masks, strict=True)
    ]
    return options, [(*reference.bins(codes, pattern, variant, len(edges) + 1), inside) for codes, inside, _ in found]


@given(CASES, TYPES, BORDERS, SEEDS, THREADS)
def test_codes_equal_their_definition(case, dtype, border, seed, threads):
    (pattern, variant), rng = case, np.random.default_rng(seed)
    images = drawn(rng, pattern, dtype)
    variances = np.array([reference.planes(each, pattern, "lbp", border)[2] for each in images])
    assert_allclose(local_variance(images, pattern, border, n_threads=threads), variances, rtol=2e-5, atol=1e-9)
    threshold = rng.choice([None, 0, 2.5, 1e12]) if variant == "ltp" else None
    edges = safe_edges(variances) if variant == "var" else None
    codes = lbp(images, pattern, border, variant=variant, threshold=threshold, variance_edges=edges, n_threads=threads)
    expected = [reference.planes(each, pattern, variant, border, None, threshold, edges)[0] for each in images]
    assert_array_equal(codes, np.stack(expected, axis=1)[0 if variant == "lbp" else ...])


@given(CASES, TYPES, BORDERS, SEEDS, THREADS, st.sampled_from(["u1", "u2", "i2", "i4", "i8", "f4"]))
def test_histograms_of_a_grid_and_of_labels_count_those_codes(case, dtype, border, seed, threads, label_type):
    (pattern, variant), rng = case, np.random.default_rng(seed)
    images = drawn(rng, pattern, dtype)
    shape, mask = images.shape[1:], rng.random(images.shape) < 0.8 if seed % 2 else None
    options, expected = expected_bins(images, pattern, variant, border, [None] * 2 if mask is None else mask)
    options |= {"mask": mask, "normalize": None, "n_threads": threads}
    grid = (2, 1, 3)[-pattern.ndim :]
    along = [
        np.searchsorted(np.arange(1, n) * side // n, np.arange(side), "right")
        for side, n in zip(shape, grid, strict=True)
    ]
    cells, labels = np.ravel_multi_index(np.ix_(*along), grid), rng.choice([0, 2, 5], shape)
    labels.flat[0] = 5
    by_grid = lbp_histograms(images, pattern, grid, **options)
    by_label = lbp_histograms(images, pattern, labels=labels.astype(label_type), **options)
    for numbers, count, found in ((cells, np.prod(grid), by_grid), (labels, 6, by_label)):
        for histograms, (bins, n_bins, inside) in zip(found, expected, strict=True):
            coded = numbers[tuple(slice((a - b) // 2, (a + b) // 2) for a, b in zip(shape, inside.shape, strict=True))]
            counts = np.bincount((coded * n_bins + bins)[:, inside].ravel(), minlength=count * n_bins)
            assert_array_equal(histograms, counts.reshape(count, n_bins))


@settings(max_examples=60)
@given(st.sampled_from(VARIANTS), TYPES, BORDERS, SEEDS, THREADS, st.sampled_from(["l1", "l2", "sqrt", None]))
def test_windows_count_the_codes_around_each_pixel(variant, dtype, border, seed, threads, normalize):
    rng, pattern = np.random.default_rng(seed), FLAT[3]
    images, window = drawn(rng, pattern, dtype)[..., :90], tuple(2 * rng.choice([0, 1, 4, 20, 200], 2) + 1)
    mask = rng.random(images.shape[1:]) < 0.6 if seed % 2 else None
    options, expected = expected_bins(images, pattern, variant, border, [mask] * 2)
    found = lbp_windows(images, pattern, window, mask=mask, normalize=normalize, n_threads=threads, **options)
    for histograms, (bins, n_bins, inside) in zip(found, expected, strict=True):
        counts = np.eye(n_bins)[bins].sum(axis=0) * inside[..., None]
        counts = np.rint(uniform_filter(counts, (*window, 1), mode="constant") * np.prod(window)).clip(0)
        sizes = np.linalg.norm(counts, 2 if normalize == "l2" else 1, axis=-1, keepdims=True).clip(1)
        scaled = counts / sizes if normalize else counts
        assert_allclose(histograms, np.sqrt(scaled) if normalize == "sqrt" else scaled, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_large_jobs_do_not_depend_on_the_threads(rng, variant, dtype):
    image, labels = (255 * rng.random((520, 700))).astype(dtype), rng.integers(0, 9, (520, 700))
    for call, options in ((lbp, {}), (lbp_histograms, {"labels": labels}), (lbp_windows, {"window": 5})):
        pattern = Pattern.circular(3, 2, mapping="count")
        one, five = (call(image, pattern, variant=variant, n_threads=count, **options) for count in (1, 5))
        assert_array_equal(one, five)


@given(st.sampled_from(FLAT[:5]), TYPES, BORDERS, SEEDS)
def test_lbp_top_codes_each_plane_as_images_are_coded(pattern, dtype, border, seed):
    volume = (255 * np.random.default_rng(seed).random((10, 11, 12)) ** 4).astype(dtype)
    planes = (lbp(volume.transpose(axes), pattern, border) for axes in ((0, 1, 2), (1, 0, 2), (2, 0, 1)))
    expected = [np.bincount(each.ravel(), minlength=pattern.n_bins) / each.size for each in planes]
    assert_allclose(lbp_top(volume, pattern, border=border), [expected], rtol=1e-6)


def test_worked_examples_of_a_ternary_code_and_of_signs_and_magnitudes():
    rows = Pattern.from_offsets([(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx])
    upper, lower = lbp(np.uint8([[78, 99, 50], [54, 54, 49], [57, 12, 13]]), rows, "valid", variant="ltp").ravel()
    assert (upper, lower) == (0b110_00_000, 0b000_01_011)
    # The magnitudes are 16, 13, 9, 15, 3, 74, 39 and 31, and their mean is 25.
    sign, magnitude, _ = lbp([[9, 12, 34], [10, 25, 28], [99, 64, 56]], rows, "valid", variant="clbp").ravel()
    assert (sign, magnitude) == (0b001_01_111, 0b000_00_111)


@pytest.mark.parametrize("variant", VARIANTS)
def test_default_levels_follow_the_scale_of_the_image(rng, variant):
    image = rng.integers(0, 256, (40, 40), np.uint8) // 2 + np.uint8(60)
    image[0, :2] = 0, 255
    expected = lbp(image, variant=variant)
    for scaled in (image / 256, image.astype(np.uint16) * 256, image.astype(np.int16) * 4 - 1000):
        assert_array_equal(lbp(scaled, variant=variant), expected)


def test_default_variance_edges_are_powers_of_two(rng):
    image = (255 * rng.random((60, 60)) ** np.geomspace(0.001, 1, 60)).astype(np.uint8)
    assert_array_equal(lbp(image, variant="var"), reference.planes(image, Pattern.square(), "var")[0])


def test_mrelbp_withstands_salt_and_pepper(rng):
    image = uniform_filter(rng.integers(0, 256, (120, 120)), 9).astype(np.uint8)
    noisy = np.where(rng.random(image.shape) < 0.1, rng.choice(np.uint8([0, 255]), image.shape), image)

    def change(variant):
        return np.ptp(lbp_histograms([image, noisy], FLAT[4], None, variant=variant), axis=0).sum()

    assert change("mrelbp") < change("clbp") / 4


@pytest.mark.parametrize("variant", VARIANTS)
def test_masked_arrays_are_masks_and_nan_outside_a_mask_is_allowed(rng, variant):
    image, inside = rng.random((30, 40, 3), np.float32), np.zeros((30, 40, 3), bool)
    inside[8:20, 10:30] = True
    options = {"grid": 2, "variant": variant, "channel_axis": -1}
    expected = lbp_histograms(image, mask=inside, **options)
    image[:3] = np.nan
    masked = np.ma.array(image, mask=~inside)
    assert_array_equal(lbp_histograms(masked, **options), expected)
    assert_array_equal(lbp_histograms([masked, masked], mask=np.ones((30, 40)), **options), [expected] * 2)
    image[7] = np.nan
    assert np.isfinite(lbp_histograms(masked, **options)).all()
    image[8] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        lbp_histograms(masked, **options)


def test_a_thin_volume_is_not_colour_and_the_count_of_a_cube_ignores_turns(rng):
    volume, cube = rng.integers(0, 9, (40, 50, 3)), Pattern.cube(26, "count")
    assert lbp(volume, Pattern.cube()).shape == volume.shape
    assert lbp_top(volume).shape == (1, 3, 256)
    assert_array_equal(lbp_histograms(volume, cube, None), lbp_histograms(volume.transpose(2, 0, 1)[::-1], cube, None))
    assert_array_equal(
        lbp_histograms(volume, cube, regions=[(0, 0, 20, 3, 50, 99)]), lbp_histograms(volume, cube, (2, 1, 1))[1:]
    )


@pytest.mark.parametrize("pattern", [*FLAT[:4], Pattern.cube(6, "count")], ids=repr)
def test_each_bin_has_the_name_of_the_codes_in_it(pattern):
    assert len(set(pattern.bin_names)) == pattern.n_bins
    for code in range(2**pattern.n_bits):
        bits = f"{code:0{pattern.n_bits}b}"
        turns, mapping = sorted(bits[i:] + bits[:i] for i in range(len(bits))), pattern.mapping
        name = {"raw": bits, "uniform": bits, "rotation": turns[0]}.get(mapping, f"{bits.count('1')}ones")
        name = "nonuniform" if "uniform" in mapping and "10" in turns[0] else name
        label = bits.count("1") if mapping == "count" else reference.labels(np.array([code]), len(bits), mapping)[0]
        assert pattern.bin_names[label] == name


IMAGE, VOLUME = np.zeros((9, 9)), np.zeros((5, 9, 9))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lbp(IMAGE, variant="LTP"), "must be one of"),
        (lambda: lbp(IMAGE, threshold=3), "belongs to the variant ltp"),
        (lambda: lbp(IMAGE, variant="ltp", threshold=np.nan), "finite"),
        (lambda: lbp(IMAGE, variant="var", variance_edges=[2, 1]), "do not fall"),
        (lambda: lbp(IMAGE, Pattern.cube()), "axes for depth"),
        (lambda: lbp(VOLUME, Pattern.cube(), variant="mrelbp"), "not for volumes"),
        (lambda: lbp(VOLUME[:2], Pattern.cube(), "valid"), "at least 3 slices"),
        (lambda: lbp(np.ma.masked_equal(IMAGE, 0)), "masked array"),
        (lambda: lbp_histograms(VOLUME, Pattern.cube()), "count mapping"),
        (lambda: lbp_histograms(VOLUME, [Pattern.cube(6), Pattern.square()]), "all for volumes"),
        (lambda: lbp_histograms(IMAGE, labels=IMAGE - 1), "from 0 to"),
        (lambda: lbp_histograms(IMAGE, labels=np.full((9, 9), -1)), "from 0 to"),
        (lambda: lbp_histograms(IMAGE, labels=IMAGE + 0.5), "whole numbers"),
        (lambda: lbp_histograms(IMAGE, labels=IMAGE[1:]), "does not match"),
        (lambda: lbp_histograms(IMAGE, labels=IMAGE, cell=3), "only one"),
        (lambda: lbp_windows(IMAGE, window=4), "must be odd"),
        (lambda: lbp_top(VOLUME, Pattern.cube(6)), "pattern for images"),
        (lambda: lbp_top(VOLUME, spacing=(1, 0, 1)), "above 0"),
        (lambda: Pattern.cube(8), "6, 18 or 26"),
        (lambda: Pattern.from_offsets([(0, 1), (1, 0, 0)]), "all be"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
