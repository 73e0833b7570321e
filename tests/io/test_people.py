import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lbpcore.io.people import draw_pairs, read_people_folder


def test_a_person_is_a_subfolder(tmp_path):
    for name in ("Ann/1.jpg", "Ann/2019/2.PNG", "Ann/.DS_Store", "é b/1.jpg", "loose.jpg", ".trash/1.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {path.relative_to(tmp_path).as_posix(): person for path, person in read_people_folder(tmp_path).items()}
    assert found == {"Ann/1.jpg": "Ann", "Ann/2019/2.PNG": "Ann", "loose.jpg": None, "é b/1.jpg": "é b"}


def test_pairs_are_seeded_distinct_and_rightly_labelled(rng):
    people = rng.permutation(np.repeat(np.arange(60), [300, *[5] * 40, *[1] * 19]))
    pairs = draw_pairs(people, 200, seed=1)
    first, second = people[pairs.indices.T]
    assert_array_equal(first == second, pairs.same)
    assert (pairs.same.sum(), len({frozenset(pair) for pair in pairs.indices.tolist() if len(set(pair)) == 2})) == (
        200,
        400,
    )
    assert np.mean(first[pairs.same] == 0) < 0.15
    assert_array_equal(draw_pairs(people, 200, seed=1).indices, pairs.indices)
    assert not np.array_equal(draw_pairs(people, 200, seed=2).indices, pairs.indices)


def test_a_small_folder_gives_all_its_pairs():
    assert sorted(draw_pairs(["a", "b", "a"]).indices.tolist()) == [[0, 1], [0, 2], [1, 2]]


@pytest.mark.parametrize("people", [["a", "a"], ["a", "b"], []])
def test_pairs_need_two_people_and_a_repeat(people):
    with pytest.raises(ValueError, match="at least two people"):
        draw_pairs(people)
