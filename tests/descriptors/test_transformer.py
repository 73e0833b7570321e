import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from lbpcore import LBPTransformer, Pattern, lbp_histograms


def test_it_flattens_the_histograms_of_arrays_lists_and_rows(faces):
    settings = {"pattern": Pattern.circular(mapping="uniform"), "grid": (2, 3), "normalize": "sqrt"}
    expected = lbp_histograms(faces[:5], **settings).reshape(5, -1)
    fitted = pickle.loads(pickle.dumps(LBPTransformer(**settings).fit(faces[:5])))
    assert_array_equal(fitted.transform(faces[:5]), expected)
    assert len(fitted.get_feature_names_out()) == 6 * 59
    assert_array_equal(LBPTransformer(**settings, image_shape=(32, 32)).transform(faces[:5].reshape(5, -1)), expected)
    mixed = fitted.transform([faces[0], faces[1, :20], faces[2]])
    assert_array_equal(mixed, [expected[0], lbp_histograms(faces[1, :20], **settings).ravel(), expected[2]])


def test_the_channel_axis_counts_within_one_image(faces):
    planes = faces[:6].reshape(2, 3, 32, 32)
    expected = lbp_histograms(planes).reshape(2, -1)
    for axis in (0, 2, -1):
        assert_array_equal(LBPTransformer(channel_axis=axis).transform(np.moveaxis(planes, 1, axis % 3 + 1)), expected)


def test_a_grid_search_finds_that_only_a_grid_tells_turned_faces_apart(faces):
    images, turned = np.concatenate([faces[:30], faces[:30, ::-1, ::-1]]), np.repeat([0, 1], 30)
    pipeline = make_pipeline(LBPTransformer(Pattern.circular(mapping="rotation_uniform")), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"lbptransformer__grid": [(1, 1), (4, 4)]}, cv=3).fit(images, turned)
    assert search.best_params_ == {"lbptransformer__grid": (4, 4)}
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("settings", "images", "message"),
    [
        ({}, np.zeros((5, 1024)), "image_shape"),
        ({}, np.zeros((5, 9, 9, 3)), "channel_axis"),
        ({"image_shape": (16, 32)}, np.zeros((5, 32, 16)), "not flat images"),
        ({}, [], "no image"),
        ({"cell": 4}, [np.zeros((8, 8)), np.zeros((8, 12))], "differ in their number of cells"),
    ],
)
def test_bad_input_names_its_fault(settings, images, message):
    with pytest.raises(ValueError, match=message):
        LBPTransformer(**settings).fit_transform(images)


def test_each_image_may_have_its_own_mask(faces):
    mask = faces[:5] > 100
    assert_array_equal(
        LBPTransformer(mask=mask).fit_transform(faces[:5]), lbp_histograms(faces[:5], mask=mask).reshape(5, -1)
    )


def test_each_image_keeps_its_own_mask_through_cross_validation(rng):
    """Both kinds of stripes are in every image, so only the mask tells the classes apart."""
    stripes, left = np.indices((24, 24)) % 2 * 100, np.indices((24, 24))[1] < 12
    images = np.where(left, *stripes) + rng.integers(0, 9, (12, 24, 24))
    classes = np.arange(12) % 2
    masks = np.array([left, ~left])[classes]
    model = make_pipeline(LBPTransformer(grid=None), KNeighborsClassifier(1))
    masked = np.ma.array(images, mask=~masks)
    for samples in (masked, list(masked), list(zip(images, masks, strict=True))):
        assert cross_val_score(model, samples, classes, cv=3).min() == 1
        assert_array_equal(model[0].transform(samples), lbp_histograms(images, grid=None, mask=masks)[:, 0])


def test_variance_bins_hold_equal_shares_of_the_training_pixels(rng):
    images, rings = rng.random((6, 40, 40)), [Pattern.circular(4, radius, mapping="count") for radius in (1, 2.5)]
    images[:, :10] = np.nan
    model = LBPTransformer(rings, None, variant="var", variance_bins=4)
    with pytest.raises(NotFittedError):
        model.transform(images)
    shares = model.fit_transform(np.ma.masked_invalid(images)).reshape(6, 2, 5, 4).sum(axis=2).mean(axis=0)
    assert model.variance_edges_.shape == (2, 3)
    assert np.abs(shares - 0.25).max() < 0.08


def test_descriptive_names_give_the_variant_scale_cell_and_bin():
    rings = [Pattern.circular(8, 1, mapping="rotation_uniform"), Pattern.circular(7, 2.5)]
    model = LBPTransformer(rings, (1, 2), variant="clbp", descriptive_names=True)
    (row,) = model.fit_transform(np.ones((1, 9, 9)))
    assert model.get_feature_names_out()[row > 0][3:].tolist() == [
        "clbp_P8R1_cell1_sign-8ones_magnitude-8ones_centre-1",
        "clbp_P7R2.5_cell1_sign-1111111",
        "clbp_P7R2.5_cell1_magnitude-1111111_centre-1",
    ]
    planes = LBPTransformer(rings[0].in_orthogonal_planes(), None, descriptive_names=True).fit(np.ones((1, 4, 4, 4)))
    assert planes.get_feature_names_out()[::10].tolist() == [
        f"lbp_P8R1{each}_cell0_0ones" for each in ("XY", "XT", "YT")
    ]
