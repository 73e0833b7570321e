import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from lbpcore import FaceVerifier, LBPFaces, group_faces
from lbpcore.experiments.lfw_faces import align_lfw
from lbpcore.faces import YuNetDetector
from lbpcore.io.lfw import image_paths, read_people
from lbpcore.verification.grouping import Described, group_aligned, group_described
from lbpcore.verification.linkage import average_linkage
from lbpcore.verification.verifier import unit_vectors


def allow_all(pairs):
    return np.ones(len(pairs), bool)


def labels_of(merges, count):
    sets = DisjointSet(range(count))
    for first, second, _ in merges:
        assert sets.merge(first, second)
    return [sets[index] for index in range(count)]


def groups_of(faces):
    return np.ravel(group_aligned(list(faces[:, None]), FaceVerifier.pretrained(), None))


@given(st.integers(0, 2**32), st.integers(2, 60), st.floats(-0.2, 0.9))
def test_average_linkage_gives_scipys_clusters(seed, count, least):
    rng = np.random.default_rng(seed)
    templates = unit_vectors(rng.normal(size=(count, 5)))[rng.integers(count, size=count)]
    merges, tree = list(average_linkage(templates, least, allow_all, 1)), linkage(templates, "average", "cosine")
    assert adjusted_rand_score(labels_of(merges, count), fcluster(tree, 1 - least, "distance")) == 1
    assert_allclose(sorted(1 - score for _, _, score in merges), tree[: len(merges), 2], atol=1e-6)


def test_a_merge_that_the_judge_refuses_is_not_made(rng):
    def keeps_parity(pairs):
        return np.array([first[0] % 2 == second[0] % 2 for first, second in pairs])

    labels = labels_of(average_linkage(unit_vectors(10 + rng.normal(size=(6, 9))), 0, keeps_parity, 1), 6)
    assert adjusted_rand_score(labels, np.arange(6) % 2) == 1


def test_each_photo_gets_its_faces_and_two_in_one_photo_are_two_people(people):
    blank, twins = np.zeros((80, 80), np.uint8), np.hstack(people[0, :2])
    found = group_faces(
        iter([people[0, 0], blank, people[0, 1], people[0, 2] // 60 + 1]),
        detector=lambda photo: [(75, 76, 91, 90)] * bool(photo.any()),
    )
    assert [[number for _, number in photo] for photo in found] == [[0], [], [0], [1]]
    assert found[0][0][0].landmarks.shape == (37, 2)
    assert sorted(number for _, number in group_faces([twins])[0]) == [0, 1]
    assert group_faces([]) == []
    assert group_faces([blank]) == [[]]


def test_a_large_photos_faces_are_found_upright_or_on_its_side(people):
    photo = np.pad(np.kron(people[0, 0], np.ones((3, 3), np.uint8)), 600, constant_values=128)
    photo[:250, :250] = people[1, 0]
    assert [len(faces) for faces in group_faces([photo, np.rot90(photo)])] == [2, 2]


def test_among_many_passers_by_a_chance_likeness_founds_no_group(rng):
    templates = unit_vectors(rng.normal(size=(300, 384)))
    templates[1] = unit_vectors(templates[0] + 2 * templates[1])
    scores = np.triu(templates @ templates.T, 1)
    assert np.count_nonzero(scores > 0.15) > 30
    faces = Described(np.float32(templates), np.zeros((300, 132), np.float32), np.arange(300))
    groups = group_described(faces, FaceVerifier.pretrained())
    assert groups[0] == groups[1]
    assert groups.max() > 285


def test_many_copies_form_one_group(aligned):
    assert set(groups_of(aligned[np.arange(1000) % 2])) == {0}


def test_bad_input_is_named(people, aligned):
    with pytest.raises(TypeError, match="list of photos"):
        group_faces("photo.jpg")
    with pytest.raises(TypeError, match="not LBPFaces"):
        group_faces(people[0], verifier=LBPFaces())
    with pytest.raises(ValueError, match="no threshold"):
        group_faces(people[0], verifier=FaceVerifier().fit(aligned))


def test_a_studios_people_stay_apart(studio):
    assert adjusted_rand_score(groups_of(studio[:40].reshape(-1, 128, 128)), np.arange(80) // 2) > 0.8


def test_twenty_of_lfws_test_people_are_told_apart(lfw, tmp_path):
    names = [name for name, count in read_people(lfw / "peopleDevTest.txt").items() if count >= 10][:20]
    faces = align_lfw(image_paths(lfw, dict.fromkeys(names, 10)), YuNetDetector(), tmp_path, None, False).faces
    assert adjusted_rand_score(groups_of(faces), np.arange(200) // 10) > 0.9
