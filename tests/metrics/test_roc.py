import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score, roc_curve

from lbpcore.metrics import verification

scores = st.lists(st.integers(-8, 8) | st.floats(-9, 9), min_size=1, max_size=60).map(np.array)


@given(genuine=scores, impostor=scores)
def test_the_curve_and_its_area_are_scikit_learns(genuine, impostor):
    result = verification(genuine, impostor)
    labelled = np.arange(len(genuine) + len(impostor)) < len(genuine), np.concatenate([genuine, impostor])
    for ours, theirs in zip(result.roc(), roc_curve(*labelled, drop_intermediate=False), strict=True):
        assert_allclose(ours, theirs)
    assert result.auc == pytest.approx(roc_auc_score(*labelled))

    def errors(threshold):
        return np.mean(genuine < threshold) + np.mean(impostor >= threshold)

    assert errors(result.best_threshold) == pytest.approx(min(map(errors, labelled[1])))


@given(genuine=scores, impostor=scores, allowed=st.integers(1, 60))
def test_a_threshold_is_the_lowest_that_keeps_its_far(genuine, impostor, allowed):
    allowed = min(allowed, len(impostor))
    result = verification(genuine, impostor)
    threshold = result.threshold_at_far(allowed / len(impostor))
    assert (impostor >= threshold).sum() <= allowed
    assert allowed == len(impostor) or (impostor >= np.nextafter(threshold, -np.inf)).sum() > allowed
    assert result.vr_at_far(allowed / len(impostor)) == np.mean(genuine >= threshold)


@pytest.mark.parametrize("scale", [1, 1e6])
@pytest.mark.parametrize(
    ("genuine", "impostor", "eer", "auc"),
    [
        ([3, 4], [1, 2], 0, 1),
        ([5, 5], [5, 5, 5], 0.5, 0.5),
        ([1, 2], [3, 4], 1, 0),
        ([1, 2], [1, 0, 0, 0], 1 / 6, 15 / 16),
    ],
)
def test_known_rates_at_any_scale(genuine, impostor, eer, auc, scale):
    result = verification(np.multiply(genuine, scale), np.multiply(impostor, scale))
    assert (result.eer, result.auc) == pytest.approx((eer, auc))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, int])
def test_tied_impostors_never_exceed_the_far(dtype):
    impostor = np.repeat(np.arange(25), 4).astype(dtype)
    threshold = verification([30], impostor).threshold_at_far(0.1)
    assert_array_equal(np.flatnonzero(impostor >= threshold), np.arange(92, 100))


@pytest.mark.parametrize("far", [0, 0.009])
def test_a_far_below_one_impostor_is_not_measurable(far):
    result = verification([1], np.arange(100))
    for method in (result.threshold_at_far, result.vr_at_far):
        with pytest.raises(ValueError, match="not measurable with 100"):
            method(far)


@pytest.mark.parametrize(
    ("genuine", "impostor", "message"), [([], [1], "genuine has no"), ([1], [0, np.nan], "impostor.*NaN")]
)
def test_bad_scores_are_named(genuine, impostor, message):
    with pytest.raises(ValueError, match=message):
        verification(genuine, impostor)


def test_distances_mirror_scores(rng):
    genuine, impostor = rng.integers(0, 30, 50), rng.integers(15, 60, 200)
    near, high = verification(genuine, impostor, distances=True), verification(-genuine, -impostor)
    assert (near.auc, near.eer, near.best_threshold) == (high.auc, high.eer, -high.best_threshold)
    for far, vr, threshold in zip(*near.roc(), strict=True):
        assert (far, vr) == (np.mean(impostor <= threshold), np.mean(genuine <= threshold))
    assert (
        np.mean(impostor <= near.threshold_at_far(0.1))
        <= 0.1
        < np.mean(impostor <= np.ceil(near.threshold_at_far(0.1)))
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_no_threshold_accepts_a_failed_comparison(sign):
    genuine, impostor = sign * np.array([3, 4, np.nan, -np.inf]), sign * np.array([1, 2, np.nan, 3.5])
    rejected, skipped = (
        verification(genuine, impostor, distances=sign < 0, failed=each) for each in ("reject", "skip")
    )
    assert (rejected.vr_at_far(1), rejected.threshold_at_far(1), skipped.vr_at_far(1)) == (0.5, sign, 1)
    assert (rejected.auc, skipped.auc) == (8 / 16, 5 / 6)
    assert np.isfinite(rejected.best_threshold)
    with pytest.raises(ValueError, match="give `failed`"):
        verification(genuine, impostor, distances=sign < 0)
