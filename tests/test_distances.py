import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from lbpcore import nearest_neighbors, pairwise_distances

pytestmark = pytest.mark.kernels

METRICS = ["euclidean", "l1", "cosine", "correlation", "chi2", "intersection"]


def defined(a, b, metric):
    a, b = a.astype(float), b.astype(float)
    if metric == "chi2":
        return ((a[:, None] - b) ** 2 / np.maximum(a[:, None] + b, 1e-300)).sum(axis=2)
    if metric == "intersection":
        return 1 - np.minimum(a[:, None], b).sum(axis=2)
    return cdist(a, b, "cityblock" if metric == "l1" else metric)


def histograms(rng, rows, bins, dtype=np.float32):
    counts = rng.integers(0, 3, (rows, bins)) * rng.random((rows, bins))
    counts[:, 0] += 3
    return (counts / counts.sum(axis=1, keepdims=True)).astype(dtype)


@given(
    rows=st.sampled_from([1, 2, 7, 40]),
    columns=st.sampled_from([1, 5, 65, 130]),
    bins=st.integers(2, 70) | st.sampled_from([256, 1100]),
    metric=st.sampled_from(METRICS),
    dtype=st.sampled_from([np.float32, np.float64]),
    seed=st.integers(0, 99),
)
def test_distances_follow_their_definitions(rows, columns, bins, metric, dtype, seed):
    rng = np.random.default_rng(seed)
    a, b = histograms(rng, rows, bins, dtype), histograms(rng, columns, bins, dtype)
    distances = pairwise_distances(a, b, metric)
    assert distances.dtype == dtype
    assert_allclose(distances, defined(a, b, metric), atol=30 * np.finfo(dtype).eps)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("shape", [(1, 3000, 200), (300, 2100, 5), (5000, 3, 40)])
def test_the_nearest_are_a_stable_sort_of_the_distances_on_any_threads(shape, metric, rng):
    queries = histograms(rng, shape[0], shape[2])
    gallery = histograms(rng, 50, shape[2])[rng.integers(0, 50, shape[1])]
    distances = pairwise_distances(queries, gallery, metric, n_threads=1)
    for k, n_threads in [(1, 2), (3, 1), (min(100, shape[1]), 7)]:
        assert_array_equal(pairwise_distances(queries, gallery, metric, n_threads=n_threads), distances)
        found = nearest_neighbors(queries, gallery, k, metric, n_threads=n_threads)
        assert_array_equal(found.indices, np.argsort(distances, kind="stable")[:, :k])
        assert_array_equal(found.distances, np.sort(distances)[:, :k])


@settings(max_examples=40)
@given(
    shape=st.sampled_from([(600, 1, 1), (520, 17, 2), (520, 4200, 3), (530, 5000, 6), (70, 40, 19), (100, 900, 61)]),
    k=st.sampled_from([1, 2, 9]),
    metric=st.sampled_from(["euclidean", "l1"]),
    levels=st.sampled_from([1, 3, 200]),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_every_way_of_searching_gives_ties_to_the_lower_index(shape, k, metric, levels, dtype):
    rng = np.random.default_rng(shape)
    queries, gallery = (10_000 + rng.integers(0, levels, (rows, shape[2])).astype(dtype) for rows in shape[:2])
    expected = np.argsort(defined(queries, gallery, metric), kind="stable")[:, :k]
    assert_array_equal(nearest_neighbors(queries, gallery, min(k, shape[1]), metric).indices, expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", ["euclidean", "l1", "cosine", "correlation"])
@pytest.mark.parametrize("shape", [(900, 30, 4), (200, 2, 90), (1500, 3000, 4), (300, 900, 17), (200, 700, 600)])
def test_ties_within_rounding_are_settled_as_the_matrix_settles_them(shape, metric, dtype, rng):
    """Tenths make distances that are equal on paper, and differ in their last bits by the order of summing."""
    queries, gallery = (np.pad(rng.integers(1, 6, (rows, shape[2] - 1)) / 10, [(0, 0), (1, 0)]) for rows in shape[:2])
    queries, gallery = queries.astype(dtype), gallery.astype(dtype)
    distances = pairwise_distances(queries, gallery, metric)
    reports = []
    for k in (1, min(5, shape[1])):
        reports.clear()
        found = nearest_neighbors(queries, gallery, k, metric, progress=lambda *report: reports.append(report))
        assert_array_equal(found.indices, np.argsort(distances, kind="stable")[:, :k])
        assert_array_equal(found.distances, np.sort(distances)[:, :k])
        assert reports == sorted(reports)
        assert reports[-1] == (distances.size, distances.size)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_small_angle_does_not_depend_on_the_rows_beside_it(dtype):
    """The angles straddle the one below which a distance is summed from differences."""
    angles = np.sqrt(2 * np.linspace(1020, 1028, 200) * np.finfo(dtype).eps)
    rows = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(dtype)
    query, far = np.array([[1, 0]], dtype), np.array([0, 1], dtype)
    for row in rows:
        first, second = (pairwise_distances(query, [row, other], "cosine")[0, 0] for other in (query[0], far))
        assert first == second


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("copied", [0, 0.9, 1])
@pytest.mark.parametrize("features", [16, 100])
def test_a_gallery_of_repeated_rows_gives_the_first_copies(features, copied, metric, rng):
    distinct, kinds = rng.normal(size=(30, features)).astype(np.float32), rng.integers(30, size=2500)
    wanted = rng.integers(30, size=400)
    queries = distinct[wanted] + np.float32(0.05 * rng.normal(size=(400, features)) * (rng.random((400, 1)) >= copied))
    found = nearest_neighbors(queries, distinct[kinds], 5, metric)
    assert_array_equal(found.indices, [np.flatnonzero(kinds == kind)[:5] for kind in wanted])


@pytest.mark.parametrize("features", [3, 100])
@pytest.mark.parametrize("scale", [1e-30, 1e-20, 1, 1e17])
def test_a_large_search_tells_twins_apart_at_any_scale(features, scale, rng):
    """Twins are closer than 16-bit rounding can tell, and one row lies far out."""
    rows = rng.normal(size=(600, features))
    gallery = np.float32(scale * np.vstack([rows + 1e-4, rows, np.full((1, features), 9)]))
    found = nearest_neighbors(gallery[600:1200], gallery, 2)
    assert_array_equal(found.indices, np.arange(600)[:, None] + [600, 0])
    assert_allclose(found.distances[:, 1], np.diag(defined(gallery[:600], gallery[600:1200], "euclidean")), rtol=1e-5)


@pytest.mark.parametrize("offset", [0, 1.5, 1e3])
@pytest.mark.parametrize("spread", [1, 0.2, 1e-3])
def test_many_long_rows_keep_their_precision_in_tight_clusters(spread, offset, rng):
    rows = np.float32(
        offset + rng.normal(size=(40, 200))[rng.integers(40, size=300)] + spread * rng.normal(size=(300, 200))
    )
    distances = pairwise_distances(rows)
    assert_allclose(distances, defined(rows, rows, "euclidean"), rtol=3e-6)
    assert_array_equal(distances, distances.T)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("features", [3, 100])
def test_a_bad_value_is_named_in_a_large_search(features, metric, rng):
    good, bad = rng.normal(size=(2, 700, features))
    bad[677, 2] = np.nan
    for pair, name in (((good, bad), "gallery"), ((bad, good), "queries")):
        with pytest.raises(ValueError, match=f"row 677 of {name}.*NaN"):
            nearest_neighbors(*pair, 2, metric)


@pytest.mark.parametrize("metric", ["euclidean", "l1", "correlation"])
def test_a_large_offset_costs_no_precision(metric, rng):
    rows = np.float32(1e4 + rng.normal(size=(70, 50)))
    assert_allclose(pairwise_distances(rows, metric=metric), defined(rows, rows, metric), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "l1", "cosine", "correlation", "chi2"])
def test_a_row_is_at_zero_from_itself(metric, rng):
    assert_array_equal(np.diag(pairwise_distances(histograms(rng, 70, 59), metric=metric)), 0)


@pytest.mark.parametrize("scale", [1e-30, 1e-20, 1e18])
def test_euclidean_distances_keep_their_precision_at_extreme_scales(scale, rng):
    rows = np.float32(rng.normal(size=(70, 5)) * scale)
    assert_allclose(pairwise_distances(rows), defined(rows, rows, "euclidean"), rtol=1e-6)


def test_shapes_and_types():
    assert pairwise_distances(np.uint8([0, 255]), np.uint8([[255, 0]]), "l1").tolist() == [[510]]
    assert pairwise_distances(np.zeros((0, 3)), np.eye(3)).shape == (0, 3)
    assert pairwise_distances(np.eye(3), np.zeros((0, 3))).shape == (3, 0)
    assert nearest_neighbors(np.zeros((0, 3)), np.eye(3), 2).indices.shape == (0, 2)


@pytest.mark.parametrize("rows", [1, 80])
@pytest.mark.parametrize(
    ("metric", "value", "message"),
    [
        *((metric, value, "NaN or infinity") for metric in METRICS for value in (np.nan, np.inf)),
        ("chi2", -1, "negative"),
        ("intersection", -1, "negative"),
    ],
)
def test_a_bad_value_is_named_on_either_side(metric, value, message, rows, rng):
    good, bad = histograms(rng, rows, 300), histograms(rng, 90, 300)
    bad[77, 299] = value
    with pytest.raises(ValueError, match=f"row 77 of gallery.*{message}"):
        nearest_neighbors(good, bad, metric=metric)
    with pytest.raises(ValueError, match=f"row 77 of a.*{message}"):
        pairwise_distances(bad, good, metric)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairwise_distances([[1, 2], [0, 0]], metric="cosine"), "row 1 of a is zero"),
        (lambda: pairwise_distances([[1, 2, 3]], [[0.1] * 3], "correlation"), "row 0 of b is constant"),
        (lambda: pairwise_distances(np.eye(2), np.eye(3)), r"\(2, 2\).*\(3, 3\)"),
        (lambda: pairwise_distances(np.ones((2, 4, 4))), "flatten"),
        (lambda: pairwise_distances(np.float32([[3e38], [-3e38]])), "overflows"),
        (lambda: pairwise_distances(np.eye(2), metric="hamming"), "metric='hamming'"),
        (lambda: nearest_neighbors(np.eye(2), np.eye(2), 3), "k=3.*2 rows"),
    ],
)
def test_bad_input_names_its_fault(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_large_integers_are_not_rounded():
    assert nearest_neighbors([[1700000001]], [[1700000050], [1700000001]]).indices == 1
