import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.metrics.pairwise import cosine_similarity

from lbpcore import pairwise_distances
from lbpcore.experiments.results import new_figure
from lbpcore.metrics import all_pairs, verification

pytestmark = pytest.mark.kernels


def signs(rng, count, features, dtype):
    """With 4, 16 or 64 features their cosines are exact in any order of summing, and they tie often."""
    return rng.choice([-1, 1], (count, features)).astype(dtype)


def by_definition(queries, gallery, query_ids, gallery_ids, exclude_self):
    scores, same = cosine_similarity(queries, gallery), np.equal.outer(query_ids, gallery_ids)
    counted = ~np.eye(*scores.shape, dtype=bool) if exclude_self else np.ones_like(same)
    best = np.where(counted, scores, -2).argmax(axis=1)
    return scores[counted], same[counted], (gallery_ids[best] == query_ids)[(same & counted).any(axis=1)].mean()


@settings(max_examples=60)
@given(st.integers(4, 300), st.integers(4, 300), st.sampled_from([4, 16, 64]), st.sampled_from("fd"), st.booleans())
def test_the_curve_is_scikit_learns_point_for_point(rows, columns, features, dtype, exclude_self):
    rng = np.random.default_rng([rows, columns])
    query_ids = np.r_[0, 0, 1, rng.integers(0, 9, rows - 3)]
    gallery_ids = query_ids if exclude_self else np.r_[1, 0, rng.integers(0, 7, columns - 2)]
    inputs = signs(rng, rows, features, dtype), signs(rng, len(gallery_ids), features, dtype), query_ids, gallery_ids
    scores, same, rank1 = by_definition(*inputs, exclude_self)
    result = all_pairs(*inputs, exclude_self=exclude_self)
    for ours, theirs in zip(result.roc(), roc_curve(same, scores, drop_intermediate=False), strict=True):
        assert_array_equal(ours, theirs)
    assert result.auc == pytest.approx(roc_auc_score(same, scores), abs=1e-12)
    assert result.rank1 == pytest.approx(rank1)
    assert result.threshold_at_far(0.5) == verification(scores[same], scores[~same]).threshold_at_far(0.5)


@pytest.mark.parametrize("kind", ["ties", "spread", "narrow"])
def test_every_rate_is_exact_when_the_scores_are_too_many_to_keep(kind, rng):
    ids = rng.integers(0, 300, 4200)
    rows = signs(rng, 4200, 64, "f") if kind == "ties" else rng.normal(size=(300, 9))[ids] + rng.normal(size=(4200, 9))
    rows += 100 * (kind == "narrow")
    inputs = rows[:200], rows[100:], ids[:200], ids[100:]
    scores, same, rank1 = by_definition(*inputs, False)
    result, expected = all_pairs(*inputs, n_threads=3), verification(scores[same], scores[~same])
    assert_allclose([result.auc, result.eer, result.rank1], [expected.auc, expected.eer, rank1], atol=1e-9)
    for far in (1e-4, 0.01, 0.3):
        assert result.vr_at_far(far) == expected.vr_at_far(far)
        assert -1e-7 < result.threshold_at_far(far) - expected.threshold_at_far(far) <= 2**-15
    assert_array_equal(all_pairs(*inputs, n_threads=1).roc(), result.roc())


def test_ids_may_be_names_and_equal_rows_tie_wherever_they_are(rng):
    row = rng.normal(size=700).astype(np.float32)
    result = all_pairs([row] * 300, [row] * 600, ["a", "b"] * 150, ["b", "c", "a"] * 200)
    assert (result.auc, result.eer, result.rank1) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"queries": [[1, 0], [0, 0]]}, "row 1 of queries is zero"),
        ({"gallery": [[np.nan, 0], [0, 1]]}, "row 0 of gallery contains NaN"),
        ({"gallery": np.eye(2, 3)}, "same number of features"),
        ({"query_ids": [1]}, "one id for each of the 2 rows"),
        ({"query_ids": [1, np.nan]}, "query_ids contains NaN"),
        ({"query_ids": ["1", "2"]}, "no genuine pair"),
        ({"query_ids": [1, 1], "gallery_ids": [1, 1]}, "no impostor pair"),
        ({"exclude_self": True}, "no genuine pair"),
        ({"exclude_self": True, "query_ids": [2, 1]}, "in the same order"),
    ],
)
def test_bad_input_is_named(changes, cause):
    with pytest.raises(ValueError, match=cause):
        all_pairs(**{"queries": np.eye(2), "gallery": np.eye(2), "query_ids": [1, 2], "gallery_ids": [1, 2]} | changes)


@pytest.mark.parametrize("metric", ["euclidean", "l1", "chi2", "intersection", "correlation"])
@pytest.mark.parametrize(("rows", "features", "scale"), [(60, 5, 1), (700, 40, 1e-6), (530, 9, 1e5)])
def test_every_metric_gives_the_roc_and_the_ranks_of_its_matrix(metric, rows, features, scale, rng):
    ids = rng.integers(rows // 3, size=(2, rows))
    queries, gallery = scale * (rng.random((rows // 3, features))[ids] + rng.random((2, rows, features)))
    distances, same = pairwise_distances(queries, gallery, metric), np.equal.outer(*ids)
    result, expected = (
        all_pairs(queries, gallery, *ids, metric=metric),
        verification(distances[same], distances[~same], distances=True),
    )
    assert (result.auc, result.eer, result.vr_at_far(0.01)) == pytest.approx(
        (expected.auc, expected.eer, expected.vr_at_far(0.01))
    )
    limit = result.threshold_at_far(0.01) if result.distances else 1 - result.threshold_at_far(0.01)
    assert np.mean(distances[~same] <= limit - 1e-12 * scale) <= 0.01
    assert np.mean(distances[same] <= limit + 1e-12 * scale) == pytest.approx(result.vr_at_far(0.01))
    ranks = np.take_along_axis(same, distances.argsort(kind="stable"), 1).argmax(axis=1) + same.any(axis=1)
    assert result.ranks.tolist() == ranks.tolist()
    assert result.cmc()[2] == np.mean(ranks[ranks > 0] <= 3)


def test_a_row_that_the_metric_does_not_take_is_named():
    with pytest.raises(ValueError, match="row 0 of gallery has a negative"):
        all_pairs([[1.0], [2]], [[-1.0], [2]], [1, 0], [1, 0], metric="chi2")


def test_each_curve_is_drawn_on_the_given_axes(rng):
    rows, ids = rng.normal(size=(200, 4)), np.arange(200) // 4
    result = all_pairs(rows, rows, ids, ids, exclude_self=True)
    for kind, first in (("roc", 0), ("det", 1), ("cmc", result.rank1)):
        (line,) = result.plot(kind, new_figure().add_subplot(), label="mine").lines
        assert (line.get_label(), line.get_ydata()[0], line.get_ydata()[-1]) == ("mine", first, kind != "det")
    with pytest.raises(ValueError, match="kind='cmc'"):
        verification([1], [0]).plot("cmc")
