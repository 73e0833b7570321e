import copy
import pickle

import numpy as np
import pytest

from lbpcore import Pattern
from reference.lbp import circle_offsets, square_offsets


@pytest.mark.parametrize(("radius", "n_bits"), [(1, 8), (2, 24), (3, 48)])
def test_squares_run_counter_clockwise_from_the_top_left(radius, n_bits):
    pattern = Pattern.square(radius)
    assert list(pattern.offsets) == square_offsets(radius)
    assert (pattern.n_bits, pattern.n_bins) == (n_bits, 2**n_bits)


@pytest.mark.parametrize("points", [1, 3, 8, 12, 63])
def test_circles_run_counter_clockwise_from_the_east(points):
    np.testing.assert_allclose(Pattern.circular(points, 2.5).offsets, circle_offsets(points, 2.5), atol=1e-11)


def test_each_mapping_has_its_number_of_bins():
    patterns = [Pattern.circular(mapping=name) for name in ("raw", "uniform", "rotation", "rotation_uniform")]
    assert [pattern.n_bins for pattern in patterns] == [256, 59, 36, 10]
    assert len(set(patterns)) == 4


def test_ordering_names_the_neighbour_of_each_bit(rng):
    ordering = rng.permutation(24)
    assert list(Pattern.square(2, ordering).offsets) == [square_offsets(2)[place] for place in ordering]


@pytest.mark.parametrize("k", [-9, -1, 0, 1, 7, 8, 11])
def test_rotation_shifts_the_bits(k, rng):
    pattern = Pattern.square(1, rng.permutation(8))
    assert list(pattern.rotated(k).offsets) == [pattern.offsets[(i + k) % 8] for i in range(8)]


@pytest.mark.parametrize(
    "pattern",
    [
        Pattern.square(),
        Pattern.square(2).rotated(5),
        Pattern.from_offsets([(0, 9)]),
        Pattern.from_offsets([(0.5, -2), (1, 1)], "uniform"),
        Pattern.circular(12, 1.5, mapping="rotation").rotated(2),
    ],
)
def test_patterns_are_values(pattern):
    for twin in (pickle.loads(pickle.dumps(pattern)), copy.deepcopy(pattern), eval(repr(pattern))):
        assert twin == pattern
        assert hash(twin) == hash(pattern)
    assert Pattern.from_offsets(np.array(pattern.offsets), pattern.mapping) == pattern != Pattern.square(3)
    with pytest.raises(AttributeError):
        pattern.offsets = ()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Pattern.square(0), "radius=0"),
        (lambda: Pattern.square(4), "radius=4"),
        (lambda: Pattern.square(1.5), "radius=1.5 must be an integer"),
        (lambda: Pattern.square(1, range(7)), "7 entries.*8 bits"),
        (lambda: Pattern.square(1, range(1, 9)), "0 is missing"),
        (lambda: Pattern.square(1, [0, 1, 2, 3, 4, 5, 6, 6]), "7 is missing"),
        (lambda: Pattern.circular(65), "points=65.*64"),
        (lambda: Pattern.circular(8, 0), "radius=0"),
        (lambda: Pattern.circular(8, np.nan), "radius=nan"),
        (lambda: Pattern.circular(25, 3, mapping="rotation"), "at most 24"),
        (lambda: Pattern.circular(mapping="ror"), "mapping='ror'.*'rotation'"),
        (lambda: Pattern.from_offsets([(np.nan, 1)]), "nan"),
        (lambda: Pattern.from_offsets([]), "1 to 64"),
        (lambda: Pattern.from_offsets([(1, x) for x in range(65)]), "not 65"),
        (lambda: Pattern.from_offsets([(0, 0)]), "centre"),
        (lambda: Pattern.from_offsets([(0, 1), (0, 1)]), "twice"),
        (lambda: Pattern.from_offsets([(0, 2000)]), "more than 1024"),
        (lambda: Pattern.from_offsets([(0, 10**30)]), "more than 1024"),
        (lambda: Pattern.from_offsets([1, 2]), "pairs"),
    ],
)
def test_bad_patterns_name_their_fault(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()
