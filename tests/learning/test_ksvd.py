import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from lbpcore import KSVD, omp
from lbpcore.experiments.demo import portrait
from reference import learning as reference

pytestmark = pytest.mark.kernels


@pytest.fixture(params=["approximate", "exact"])
def update(request):
    return request.param


@pytest.fixture
def patches():
    blocks = sliding_window_view(portrait(), (8, 8))[::5, ::5].reshape(-1, 64).astype(np.float32)
    return blocks - blocks.mean(axis=1, keepdims=True)


def assert_distinct_unit_atoms(atoms):
    assert_allclose(np.linalg.norm(atoms, axis=1), 1, rtol=1e-5)
    assert np.abs(atoms @ atoms.T - np.eye(len(atoms))).max() < 0.99999


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-3), (np.float64, 1e-9)])
@pytest.mark.parametrize("shape", [(200, 12, 3), (300, 20, 37), (500, 6, 700)])
def test_iterations_follow_the_definition(shape, dtype, tolerance, update, rng):
    n_samples, n_atoms, n_features = shape
    n_atoms = min(n_atoms, n_features + 1)
    samples = (rng.normal(size=(n_samples, n_features)) * np.linspace(1, 3, n_features)).astype(dtype)
    atoms = start = rng.normal(size=(n_atoms, n_features)).astype(dtype)
    model = KSVD(n_atoms, 2, max_iter=3, update=update, init=start, momentum=False).fit(samples)
    for error in model.errors_:
        atoms, expected = reference.ksvd_iteration(samples, atoms, 2, update)
        assert error == pytest.approx(expected, rel=tolerance)
    signs = np.sign((atoms * model.components_).sum(axis=1, keepdims=True))
    assert_allclose(model.components_ * signs, atoms, atol=tolerance)


def test_negative_coefficients_count(update):
    model = KSVD(1, 1, max_iter=1, update=update, init=[[1, 0]]).fit([[-1.0, -1.0]])
    assert_allclose(np.abs(model.components_), [[0.5**0.5] * 2])
    assert model.components_.prod() > 0


def test_the_exact_update_leaves_a_lesser_singular_vector():
    model = KSVD(1, 1, max_iter=1, update="exact", init=[[1, 0]]).fit([[1.0, 5.0], [1.0, -5.0]])
    assert_allclose(np.abs(model.components_), [[0, 1]], atol=1e-9)


@pytest.mark.parametrize("max_iter", [1, 10])
def test_a_bad_start_ends_as_distinct_unit_atoms(max_iter, update, rng):
    start = reference.unit(rng.normal(size=(8, 6)))
    start[0], start[2], start[3] = 0, start[1], 10 * start[3]
    kept = start.copy()
    assert_distinct_unit_atoms(KSVD(8, 2, max_iter, update, start).fit(rng.normal(size=(100, 6))).components_)
    assert_array_equal(start, kept)


@pytest.mark.parametrize("samples", [np.zeros((20, 5)), np.ones((20, 5)), np.eye(5)[:2], np.tile(np.eye(5), (9, 1))])
def test_too_few_directions_still_give_distinct_atoms(samples, update):
    model = KSVD(8, 2, update=update, random_state=0).fit(samples)
    assert_distinct_unit_atoms(model.components_)
    assert model.errors_[-1] < 1e-12


def test_an_unused_atom_becomes_the_worst_fitted_sample():
    samples = [[5.0, 0, 0], [4, 0, 0], [0, 1, 0], [0, 0, 2]]
    model = KSVD(2, 1, max_iter=1, init=[[1, 0, 0], [0, 0, 0]]).fit(samples)
    assert_allclose(model.components_, [[1, 0, 0], [0, 0, 1]])


def test_a_near_duplicate_that_is_used_makes_way():
    samples = [[5.0, 0.1, 0], [5, -0.1, 0], [0, 0, 2]]
    model = KSVD(2, 1, max_iter=1, init=samples[:2]).fit(samples)
    assert_allclose(model.components_[1], [0, 0, 1])


def test_close_atoms_stay_where_all_the_data_is_close(rng):
    clusters = 300 + 5 * rng.normal(size=(6, 30))
    samples = np.repeat(clusters, 50, axis=0) + 0.1 * rng.normal(size=(300, 30))
    assert KSVD(6, 1, init=samples[::50]).fit(samples).errors_.max() < 0.1


def test_a_planted_dictionary_is_recovered(update):
    found = []
    for seed in range(5):
        samples, atoms = reference.planted(seed)
        model = KSVD(50, 3, max_iter=80, update=update, random_state=seed).fit(samples)
        found.append(np.abs(atoms @ model.components_.T).max(axis=1) > 0.99)
    assert np.mean(found) >= 0.85


def test_the_default_start_and_momentum_each_lower_the_error(patches):
    def error(**options):
        return KSVD(256, 8, max_iter=10, random_state=0, **options).fit(patches).errors_[-1]

    assert error() < error(momentum=False) < error(momentum=False, init="samples")


def test_errors_fall_and_tol_stops_them(patches):
    reports = []
    model = KSVD(32, 3, 200, tol=0.003, random_state=0, progress=lambda *r: reports.append(r)).fit(patches)
    assert 3 < model.n_iter_ == len(model.errors_) < 200
    assert (np.diff(model.errors_) <= 0).all()
    assert model.errors_[-2] - model.errors_[-1] <= 0.003 * model.errors_[-1]
    assert reports == [(done, 200) for done in range(1, model.n_iter_ + 1)]


@pytest.mark.parametrize("options", [{"n_nonzero": 3}, {"n_nonzero": None, "max_error": 40, "selection": "residual"}])
def test_transform_is_omp_and_inverse_transform_its_product(options, patches):
    model = KSVD(80, max_iter=2, random_state=0, **options).fit(patches[:2000])
    codes = model.transform(patches[:500])
    assert_array_equal(codes.toarray(), omp(patches[:500], model.components_, **options).toarray())
    for given in (codes, codes.toarray(), codes.tocsc()):
        assert_allclose(model.inverse_transform(given), codes @ model.components_, atol=1e-3)
    with pytest.raises(ValueError, match="79 atoms"):
        model.inverse_transform(codes[:, :79])


@pytest.mark.parametrize("scale", [2.0**-90, 2.0**90])
def test_the_scale_of_float32_samples_does_not_matter(scale, update, rng):
    samples = np.float32(rng.normal(size=(200, 10)))
    plain, scaled = (KSVD(12, 2, 2, update, random_state=0).fit(rows) for rows in (samples, samples * scale))
    assert_allclose(scaled.errors_ / scale, plain.errors_, rtol=1e-4)


@pytest.mark.parametrize("shape", [(6000, 12, 40), (600, 260, 300)])
def test_threads_do_not_change_a_byte_of_a_fit_on_ties(shape, update, rng):
    samples = rng.integers(0, 2, (shape[0], shape[2]))
    fits = [KSVD(shape[1], 4, 4, update, random_state=3, n_threads=n).fit(samples) for n in (1, 2, 3, 7)]
    assert len({(fit.components_.tobytes(), fit.errors_.tobytes()) for fit in fits}) == 1


@pytest.mark.parametrize(
    ("options", "samples", "message"),
    [
        ({"n_nonzero": 9}, np.eye(5), "n_nonzero=9 exceeds the 4 atoms"),
        ({"n_atoms": 0}, np.eye(5), "n_atoms=0"),
        ({"max_iter": 0}, np.eye(5), "max_iter=0"),
        ({"tol": -1}, np.eye(5), "tol=-1"),
        ({"update": "fast"}, np.eye(5), "update='fast'"),
        ({"init": "dct"}, np.eye(5), "init='dct'"),
        ({"init": np.ones((5, 4))}, np.eye(5), r"\(5, 4\).*\(4, 5\)"),
        ({"init": np.full((4, 5), np.nan)}, np.eye(5), "row 0 of init"),
        ({}, [[1, 2], [3, np.nan]], "row 1 of samples.*NaN"),
        ({}, np.full((3, 3), 1e38, np.float32), "overflow"),
    ],
)
def test_bad_input_names_its_fault_and_keeps_the_earlier_fit(options, samples, message):
    model = KSVD(4, 2, random_state=0).fit(np.eye(6))
    atoms = model.components_
    with pytest.raises(ValueError, match=message):
        model.set_params(**options).fit(samples)
    assert model.components_ is atoms
    assert model.n_features_in_ == 6


@parametrize_with_checks([KSVD(3, 2, max_iter=3), KSVD(10, update="exact")])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)
