import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.linear_model import orthogonal_mp

from lbpcore import omp
from reference import learning as reference

pytestmark = pytest.mark.kernels

SELECTIONS = ["correlation", "residual"]


@pytest.fixture(params=[(s, g) for s in SELECTIONS for g in ("always", "never")], ids="-".join)
def way(request):
    return dict(zip(("selection", "gram"), request.param, strict=True))


@pytest.fixture(params=[np.float32, np.float64])
def dtype(request):
    return request.param


def errors(signals, codes, dictionary):
    return np.linalg.norm(signals - codes.astype(float) @ dictionary.astype(float), axis=1)


@settings(max_examples=120)
@given(
    n_atoms=st.integers(1, 200),
    n_features=st.integers(3, 90),
    fraction=st.floats(0, 0.6),
    by_error=st.booleans(),
    selection=st.sampled_from(SELECTIONS),
    gram=st.sampled_from(["auto", "always", "never"]),
    dtype=st.sampled_from([np.float32, np.float64]),
    seed=st.integers(0, 99),
)
def test_codes_follow_the_definition(n_atoms, n_features, fraction, by_error, selection, gram, dtype, seed):
    rng = np.random.default_rng(seed)
    dictionary = (rng.normal(size=(n_atoms, n_features)) * 10 ** rng.uniform(-1, 1, (n_atoms, 1))).astype(dtype)
    signals = rng.normal(size=(7, n_features)).astype(dtype)
    limits = {"n_nonzero": max(1, int(fraction * min(n_atoms, n_features, 20)))}
    if by_error:
        limits["max_error"] = 0.7 * np.sqrt(n_features)
    codes = omp(signals, dictionary, **limits, selection=selection, gram=gram)
    expected = reference.omp(signals, dictionary, **limits, selection=selection)
    assert isinstance(codes, csr_array)
    assert codes.dtype == dtype
    assert codes.has_canonical_format
    assert_array_equal(codes.toarray() != 0, expected != 0)
    assert_allclose(codes.toarray(), expected, atol=2000 * np.finfo(dtype).eps * np.abs(expected).max())


@pytest.mark.parametrize("gram", ["always", "never"])
def test_unit_atoms_give_scikit_learns_codes(gram, rng):
    dictionary, signals = reference.unit(rng.normal(size=(150, 40))), rng.normal(size=(300, 40))
    by_count = orthogonal_mp(dictionary.T, signals.T, n_nonzero_coefs=9).T
    assert_allclose(omp(signals, dictionary, 9, gram=gram).toarray(), by_count, atol=1e-10)
    by_error = orthogonal_mp(dictionary.T, signals.T, tol=1.5**2).T
    assert_allclose(omp(signals, dictionary, max_error=1.5, gram=gram).toarray(), by_error, atol=1e-10)


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("n_features", [257, 1100])
def test_screening_long_signals_changes_no_choice(n_features, selection, dtype, rng):
    """Each atom has a twin that is closer to it than 16-bit rounding can tell."""
    atoms = rng.normal(size=(330, n_features))
    dictionary = np.vstack([atoms, atoms + 3e-4 * rng.normal(size=atoms.shape), np.eye(3, n_features)]).astype(dtype)
    signals = (rng.normal(size=(300, 330)) ** 3 @ atoms).astype(dtype)
    signals[:3] = 5 * np.eye(3, n_features)
    codes = omp(signals, dictionary, 5, selection=selection, gram="always")
    expected = omp(signals.astype(float), dictionary.astype(float), 5, selection=selection, gram="never")
    same = ((codes.toarray() != 0) == (expected.toarray() != 0)).all(axis=1)
    assert same.mean() >= (1 if dtype == np.float64 else 0.9)
    assert_allclose(errors(signals, codes, dictionary), errors(signals, expected, dictionary), rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("offset", [1, 30])
def test_screening_rows_that_share_a_direction_changes_no_choice(offset, selection, rng):
    """Most rows share an offset. Some point against it, some have none, and some signals are atoms themselves."""
    atoms = rng.normal(size=(330, 300)) + offset * rng.choice([1, 1, 1, -1, 0], (330, 1))
    dictionary = np.vstack([atoms, atoms + 3e-4 * rng.normal(size=atoms.shape), np.ones(300)])
    signals = rng.normal(size=(300, 300)) + offset * rng.choice([1, 1, -2, 0], (300, 1))
    signals[:40] = 3 * dictionary[-40:]
    codes, expected = (omp(signals, dictionary, 5, selection=selection, gram=gram) for gram in ("always", "never"))
    assert_array_equal(np.diff(codes.indptr), [1] * 40 + [5] * 260)
    assert_array_equal(codes.indices, expected.indices)
    assert_allclose(errors(signals, codes, dictionary), errors(signals, expected, dictionary), atol=1e-9)


def test_selection_divides_by_the_atoms_norm(way):
    assert_allclose(omp([[1, 0]], [[1, 0], [10, 10]], 1, **way).toarray(), [[1, 0]])


@pytest.mark.parametrize("scale", [1, 1e12, 1e38, 1e-30, 1e-36])
def test_signals_of_any_scale_are_recovered(scale, way):
    signal = np.float32([[3e-4 * scale, 2e-4 * scale, 0]])
    codes = omp(signal, np.eye(3, dtype=np.float32), 3, **way)
    assert_array_equal(codes.toarray(), signal)
    assert codes.nnz == 2


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_atoms_of_any_scale_work(scale, way):
    assert_allclose(omp([[3.0, 2, 0]], np.eye(3) * scale, 2, **way).toarray() * scale, [[3, 2, 0]])


def test_the_bound_is_on_the_norm_not_its_square(way):
    assert_array_equal(omp([[3, 2, 1]], np.eye(3), max_error=2.5, **way).toarray(), [[3, 0, 0]])


def test_signals_that_need_no_atom_get_none(way):
    assert omp([[0, 0], [3, 4], [0.1, 0]], np.eye(2), max_error=5, **way).nnz == 0
    assert omp([[0, 0, 0], [0, 0, 7]], np.eye(2, 3), 2, **way).nnz == 0
    assert omp([[1, 2]], np.zeros((3, 2)), 2, **way).nnz == 0
    assert omp(np.zeros((0, 2)), np.eye(2), 2, **way).shape == (0, 2)


def test_zero_and_repeated_atoms_are_never_taken(way, dtype, rng):
    atoms = rng.normal(size=(70, 100)).astype(dtype)
    dictionary = np.vstack([np.zeros_like(atoms), atoms, -2 * atoms, atoms])
    signals = rng.normal(size=(20, 100)).astype(dtype)
    codes = omp(signals, dictionary, 90, **way)
    assert_array_equal(codes.indices, np.tile(np.arange(70, 140), 20))
    assert_allclose(codes.data.reshape(20, 70), np.linalg.lstsq(atoms.T, signals.T)[0].T, atol=1e-4)


@pytest.mark.parametrize("limits", [{"n_nonzero": 10}, {"max_error": 0}])
def test_an_exact_sum_takes_no_needless_atom(limits, way, dtype):
    signals, atoms = reference.planted(0, 200, 100, 300)
    assert_array_equal(np.diff(omp(signals.astype(dtype), atoms.astype(dtype), **limits, **way).indptr), 3)


def test_a_tight_bound_is_met_in_float32(way, rng):
    dictionary, signals = np.float32(rng.normal(size=(200, 48))), np.float32(rng.normal(size=(50, 48)))
    codes = omp(signals, dictionary, max_error=1e-3, **way)
    assert errors(signals, codes, dictionary).max() <= 1.001e-3
    assert np.diff(codes.indptr).mean() < 47


@pytest.mark.parametrize(("offset", "tolerance"), [(0, 0.002), (1000, 0.005), (5000, 0.01), (30000, 0.03)])
def test_coherent_float32_atoms_keep_their_accuracy(offset, tolerance, way, faces):
    """At the last offset, the atoms' cosines differ from 1 by only a few float32 steps."""
    rows = faces.reshape(len(faces), -1).astype(np.float32) + offset
    signals, dictionary = rows[:30], rows[30:330]
    by_count = [errors(signals, omp(signals, dictionary, k, **way), dictionary) for k in (1, 2, 4, 8, 16, 31, 32)]
    assert (np.diff(by_count, axis=0) <= 0).all()
    precise = errors(signals, omp(signals, dictionary.astype(float), 32, **way), dictionary)
    assert by_count[-1].mean() == pytest.approx(precise.mean(), rel=tolerance)


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
@pytest.mark.parametrize("shape", [(300, 700), (9, 500)])
def test_a_few_signals_get_the_codes_that_they_get_among_many(shape, scale, selection, rng):
    dictionary = np.float32(rng.normal(size=shape) * rng.uniform(1, 9, (shape[0], 1)) * scale)
    dictionary[3], signals = 0, np.float32(rng.normal(size=(300, shape[1])))
    many = omp(signals, dictionary, 6, selection=selection).toarray()
    for count in (1, 4, 10):
        assert_allclose(omp(signals[:count], dictionary, 6, selection=selection).toarray(), many[:count], rtol=1e-3)


def test_small_results_share_nothing():
    first, second = (omp(signal, np.eye(2), 1) for signal in ([1, 0], [0, 2]))
    first *= 3
    first.resize(2, 2)
    assert (first.toarray().tolist(), second.toarray().tolist()) == ([[3, 0], [0, 0]], [[0, 2]])
    assert omp([0, 0], np.eye(2), 1).shape == (1, 2)


@pytest.mark.parametrize("shape", [(1000, 90, 20), (400, 300, 280)])
def test_threads_do_not_change_a_byte(shape, way, rng):
    n_signals, n_atoms, n_features = shape
    signals, dictionary = rng.integers(-1, 2, (n_signals, n_features)), rng.integers(-1, 2, (n_atoms, n_features))
    first, *others = (omp(signals, dictionary, 6, **way, n_threads=n) for n in (1, 2, 3, 7))
    for other in others:
        assert (other.data.tobytes(), other.indices.tobytes()) == (first.data.tobytes(), first.indices.tobytes())


def test_layout_does_not_matter_and_inputs_stay(rng):
    signals, dictionary = rng.normal(size=(40, 30)), rng.normal(size=(50, 30))
    signals.flags.writeable = dictionary.flags.writeable = False
    expected = omp(signals, dictionary, 4).toarray()
    for change in (
        np.asfortranarray,
        lambda a: a.astype(">f8"),
        lambda a: np.hstack([a, a])[:, :30],
        np.ndarray.tolist,
    ):
        assert_array_equal(omp(change(signals), change(dictionary), 4).toarray(), expected)
    assert_array_equal(omp(signals[::-1], dictionary, 4).toarray(), expected[::-1])
    assert_allclose(omp(signals[3], dictionary, 4).toarray(), expected[3:4])


def test_integers_compute_in_float32():
    assert omp(np.uint8([[3, 4]]), np.eye(2, dtype=int), 1).dtype == np.float32
    assert omp(np.float32([[3, 4]]), np.eye(2), 1).dtype == np.float64


def test_progress_ends_at_the_last_signal(rng):
    reports = []
    omp(rng.normal(size=(500, 8)), np.eye(8), 2, progress=lambda *report: reports.append(report))
    assert reports[-1] == (500, 500)


@pytest.mark.parametrize(
    ("signals", "dictionary", "options", "message"),
    [
        (np.ones((3, 64)), np.ones((10, 64)), {"n_nonzero": 20}, r"n_nonzero=20 exceeds the 10 atoms.*\(10, 64\)"),
        (np.ones((3, 64)), np.ones((64, 10)), {"n_nonzero": 2}, r"\(3, 64\).*\(64, 10\).*rows"),
        ([[1, 2], [np.nan, 0]], np.eye(2), {"n_nonzero": 1}, "row 1 of signals.*NaN"),
        ([[1, 2]], [[np.inf, 0]], {"n_nonzero": 1}, "row 0 of dictionary.*infinity"),
        ([[1, 2]], np.eye(2), {}, "n_nonzero, max_error or both"),
        ([[1, 2]], np.eye(2), {"n_nonzero": 0}, "n_nonzero=0"),
        ([[1, 2]], np.eye(2), {"n_nonzero": 1.5}, "must be an integer"),
        ([[1, 2]], np.eye(2), {"max_error": -1}, "max_error=-1"),
        ([[1, 2]], np.eye(2), {"max_error": np.nan}, "max_error=nan"),
        ([[1, 2]], np.eye(2), {"n_nonzero": 1, "selection": "best"}, "selection='best'"),
        ([[1, 2]], np.ones((0, 2)), {"max_error": 1}, r"shape \(0, 2\)"),
        (np.ones((2, 2, 2)), np.eye(2), {"n_nonzero": 1}, "two axes"),
        ([[1j, 2]], np.eye(2), {"n_nonzero": 1}, "complex"),
        (np.float32([[1e30]]), np.float32([[1e-30]]), {"n_nonzero": 1}, "overflows"),
    ],
)
def test_bad_input_names_its_fault(signals, dictionary, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        omp(signals, dictionary, **options)
