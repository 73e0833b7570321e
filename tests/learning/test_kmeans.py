import warnings

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from lbpcore import KMeans
from reference import learning as reference

pytestmark = pytest.mark.kernels

METRICS = ["euclidean", "l1", "cosine", "correlation"]
STARTS = ["k-means++", "sample", "uniform", "cluster"]


def blobs(rng, rows, features, spread=0.5, count=12):
    return rng.normal(size=(count, features))[rng.integers(count, size=rows)] + spread * rng.normal(
        size=(rows, features)
    )


def costs(samples, centroids, metric):
    return cdist(samples, centroids, {"euclidean": "sqeuclidean", "l1": "cityblock"}.get(metric, metric))


@pytest.mark.filterwarnings("ignore:only .* clusters have samples")
@given(
    n_clusters=st.integers(1, 70),
    features=st.integers(3, 70),
    metric=st.sampled_from(METRICS),
    weighted=st.booleans(),
    max_iter=st.integers(1, 25),
    seed=st.integers(0, 99),
)
def test_pruning_gives_lloyds_result(n_clusters, features, metric, weighted, max_iter, seed):
    rng = np.random.default_rng(seed)
    samples = blobs(rng, 600, features)
    weights = rng.integers(1, 4, 600) if weighted else None
    repeated = samples.repeat(1 if weights is None else weights, axis=0)
    expected = reference.lloyd(repeated, samples[:n_clusters], metric, max_iter)
    model = KMeans(n_clusters, metric, samples[:n_clusters], max_iter=max_iter, tol=0).fit(
        samples, sample_weight=weights
    )
    distances = costs(samples, model.cluster_centers_, metric)
    assert_allclose(distances[np.arange(600), model.labels_], distances.min(axis=1), atol=1e-12)
    assert model.inertia_ == pytest.approx(costs(repeated, model.cluster_centers_, metric).min(axis=1).sum())
    assume(expected is not None)
    assert_allclose(model.cluster_centers_, expected, atol=1e-9)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    "shape", [(3000, 2, 300), (1500, 300, 40), (4500, 5, 2100), (2000, 2, 900), (900, 19, 5), (900, 70, 3)]
)
def test_float32_labels_are_the_nearest_after_many_iterations(shape, metric, rng):
    samples = blobs(rng, shape[0], shape[1] + (metric in METRICS[2:]) * 2).astype(np.float32)
    model = KMeans(shape[2], metric, "sample", max_iter=30, tol=0, random_state=0).fit(samples)
    distances = costs(samples, model.cluster_centers_, metric)
    assert model.cluster_centers_.dtype == np.float32
    assert_allclose(distances[np.arange(len(samples)), model.labels_], distances.min(axis=1), rtol=1e-5, atol=1e-7)
    assert_array_equal(model.predict(samples), model.labels_)
    assert model.score(samples) == -model.inertia_
    assert_allclose(model.transform(samples), distances ** (0.5 if metric == "euclidean" else 1), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("tol", [0, 1e-2])
def test_it_agrees_with_scikit_learn(tol, rng):
    samples, weights = blobs(rng, 2000, 10, spread=1), rng.random(2000)
    ours, theirs = (
        kind(20, init=samples[:20], n_init=1, tol=tol).fit(samples, sample_weight=weights)
        for kind in (KMeans, cluster.KMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert (ours.n_iter_, ours.inertia_) == (theirs.n_iter_, pytest.approx(theirs.inertia_))


def test_l1_takes_the_median():
    assert KMeans(1, "l1").fit([[0], [1], [100]]).cluster_centers_ == 1
    assert KMeans(1, "l1").fit([[0], [1], [4], [100]]).cluster_centers_ == 2.5


def test_cosine_takes_the_mean_of_directions():
    assert_allclose(KMeans(1, "cosine").fit([[100.0, 0], [0, 1]]).cluster_centers_, [[0.5**0.5] * 2])


@pytest.mark.parametrize("init", STARTS)
def test_correlation_ignores_each_rows_scale_and_offset(init, rng):
    samples = blobs(rng, 300, 8)
    changed = samples * rng.uniform(0.1, 10, (300, 1)) + rng.normal(0, 50, (300, 1))
    assert_array_equal(
        *(KMeans(7, "correlation", init, random_state=0).fit_predict(rows) for rows in (samples, changed))
    )


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_two_distinct_points_cost_nothing_and_a_third_cluster_warns(dtype, metric, init):
    for seed, place in enumerate([0, 100, 248]):
        samples = np.insert(np.tile(dtype([0.1, 0.7, 0.3]), (248, 1)), place, [0.9, 0.2, 0.4], axis=0)
        assert KMeans(2, metric, init, random_state=seed).fit(samples).inertia_ == 0
        with pytest.warns(ConvergenceWarning, match="only 2 of n_clusters=3"):
            model = KMeans(3, metric, init, random_state=seed).fit(samples)
        assert model.n_iter_ < 9
        assert np.isfinite(model.cluster_centers_).all()


@pytest.mark.parametrize("metric", METRICS[:2])
def test_an_offset_of_1e4_changes_no_float32_label(metric, rng):
    samples = np.float32(blobs(rng, 1000, 16, spread=0.05))
    assert_array_equal(*(KMeans(12, metric, random_state=0).fit_predict(rows) for rows in (samples, samples + 1e4)))


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("rows", [30, 45, 400])
def test_every_start_fills_every_cluster_even_from_few_rows(rows, metric, init, rng):
    assert len(set(KMeans(30, metric, init, random_state=0).fit_predict(blobs(rng, rows, 9)))) == 30


def test_an_empty_cluster_takes_the_furthest_sample():
    model = KMeans(2, init=[[0], [1000]], max_iter=1).fit([[-1.0], [0], [1], [9]])
    assert model.cluster_centers_.tolist() == [[0], [9]]


def test_plus_plus_and_restarts_find_separate_blobs(rng):
    samples = blobs(rng, 2000, 6, spread=0.01, count=30)

    def inertia(**options):
        return KMeans(30, random_state=0, **options).fit(samples).inertia_

    assert inertia() < 2 < inertia(init="sample", n_init=20) < inertia(init="sample")


@pytest.mark.parametrize("init", STARTS)
def test_samples_without_weight_have_no_say(init, rng):
    samples = np.vstack([blobs(rng, 100, 3), 1000 + blobs(rng, 100, 3)])
    model = KMeans(5, init=init, random_state=0).fit(samples, sample_weight=np.arange(200) < 100)
    assert np.abs(model.cluster_centers_).max() < 10


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("metric", METRICS)
def test_threads_do_not_change_a_byte_on_ties(metric, init, rng):
    samples = np.hstack([rng.integers(0, 2, (6000, 20)), np.full((6000, 1), 2)])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fits = [KMeans(40, metric, init, max_iter=8, random_state=0, n_threads=n).fit(samples) for n in (1, 2, 3, 7)]
    assert len({(fit.cluster_centers_.tobytes(), fit.labels_.tobytes(), fit.inertia_) for fit in fits}) == 1


def test_ties_go_to_the_lower_index(rng):
    centroids = np.float32(rng.permutation(np.indices((7, 7)).reshape(2, -1).T) * 2)
    samples = np.float32(np.indices((13, 13)).reshape(2, -1).T)
    for metric in METRICS[:2]:
        model = KMeans(49, metric, centroids).fit(centroids)
        assert_array_equal(model.predict(samples), costs(samples, centroids, metric).argmin(axis=1))


def test_progress_ends_at_its_total(rng):
    reports = []
    KMeans(3, n_init=2, max_iter=50, progress=lambda *report: reports.append(report)).fit(blobs(rng, 99, 2))
    assert reports[-1] == (100, 100)


@pytest.mark.parametrize(
    ("options", "samples", "weights", "message"),
    [
        ({"metric": "cosine"}, [[1, 2], [0, 0]], None, "row 1 of samples is zero"),
        ({"metric": "correlation"}, [[1, 2], [3, 3]], None, "row 1 of samples is constant"),
        ({"metric": "cosine", "init": [[0, 0], [1, 1]]}, np.eye(2), None, "row 0 of init is zero"),
        ({"metric": "chi2"}, np.eye(2), None, "euclidean, l1, cosine or correlation"),
        ({}, [[1, 2], [np.nan, 0]], None, "row 1 of samples.*NaN"),
        ({"n_clusters": 3}, np.eye(2), None, "n_clusters=3 exceeds n_samples=2"),
        ({"init": np.eye(3)}, np.eye(2), None, r"\(3, 3\).*\(2, 2\)"),
        ({"init": "random"}, np.eye(2), None, "'sample'"),
        ({"n_init": 0}, np.eye(2), None, "n_init=0"),
        ({}, np.eye(2), [1, -1], r"sample_weight\[1\]=-1"),
        ({}, np.eye(2), [1, 1, 1], "each of the 2 samples"),
        ({}, np.float32(np.eye(2) * 1e30), None, "overflow"),
        ({}, np.float32(np.eye(2) * 1e-30), None, "underflow"),
    ],
)
def test_bad_input_names_its_fault(options, samples, weights, message):
    with pytest.raises(ValueError, match=message):
        KMeans(**{"n_clusters": 2} | options).fit(samples, sample_weight=weights)


@parametrize_with_checks(
    [KMeans(3), KMeans(3, "l1")],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "scikit-learn's KMeans is excused too"
    },
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)
