import copy
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import lbpcore
from lbpcore import FaceVerifier, Gallery

DATA = Path(__file__).parents[1] / "data"


def templates(seed, count=1):
    rows = np.random.default_rng(seed).normal(size=(count, 384)).astype(np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture
def path(tmp_path):
    gallery = Gallery()
    gallery.add_templates(["Ada", "Grace", "Grace"], templates(0, 3))
    lbpcore.save(gallery, tmp_path / "gallery")
    return tmp_path / "gallery"


def test_a_photo_is_named_and_a_stranger_is_unknown(people):
    gallery = Gallery(FaceVerifier.pretrained())
    assert gallery.identify(people[0, 1]) is None
    for number in range(3):
        gallery.add(f"P{number}", people[number, 0])
    assert [gallery.identify(people[number, 1]).name for number in range(3)] == ["P0", "P1", "P2"]
    assert gallery.identify(people[0, 1]).score == pytest.approx(gallery.verifier.similarity(*people[0, :2]))
    assert gallery.search(templates(1)) == [None]
    with pytest.raises(ValueError, match="no face"):
        gallery.add("nobody", np.zeros((99, 99), np.uint8))


def test_the_threshold_rises_with_the_gallery_and_the_search_is_exact():
    gallery, rows = Gallery(far=0.1), templates(0, 5000)
    gallery.add_templates(["0"], rows[:1])
    alone = gallery.threshold
    assert gallery.verifier.false_accept_rate(alone) < 0.01  # It is cautious while it knows few people.
    gallery.add_templates(list(map(str, range(5000))), rows)
    assert gallery.threshold > alone
    assert gallery.verifier.false_accept_rate(gallery.threshold) == pytest.approx(0.1 / 5000)
    assert [match.name for match in gallery.search(rows[[4999, 17]])] == ["4999", "17"]


def studio_like(rng, count):
    """Two templates for each person. Strangers score about 0.45, and one person 0.8."""
    parts = 0.67 * templates(7) + 0.59 * templates(8, count) + 0.45 * rng.normal(size=(2, count, 384)) / 384**0.5
    return parts / np.linalg.norm(parts, axis=2, keepdims=True)


@pytest.mark.parametrize("size", [4, 15, 200])
def test_a_gallery_learns_how_alike_its_own_people_are_and_a_stored_one_too(size, rng, tmp_path):
    (enrolled, probes), gallery = studio_like(rng, size + 200), Gallery()
    gallery.add_templates(list(map(str, range(size))), enrolled[:size])
    gallery.save(tmp_path / "gallery")
    for each in (gallery, Gallery.load(tmp_path / "gallery")):
        assert [match and match.name for match in each.search(probes)] == [*map(str, range(size)), *[None] * 200]


def test_a_few_alike_people_among_many_others_give_no_name_to_their_like(rng):
    (enrolled, probes), gallery = studio_like(rng, 105), Gallery()
    gallery.add_templates(list(map(str, range(505))), [*enrolled[:5], *templates(9, 500)])
    names = [match and match.name for match in gallery.search(probes)]
    assert names[:5] == [*"01234"]
    assert names.count(None) >= 95


def test_a_studios_members_are_named_and_its_strangers_are_not(studio):
    described, members, strangers = np.array(list(map(FaceVerifier.pretrained().transform, studio))), [], []
    for chosen in np.arange(90).reshape(-1, 15):
        (gallery := Gallery()).add_templates(list(map(str, chosen)), described[chosen, 0])
        names = np.array([match and match.name for match in gallery.search(described[:, 1])])
        members.append(np.mean(names[chosen] == chosen.astype(str)))
        strangers.append(np.delete(names, chosen).astype(bool).mean())
    assert min(members) >= 0.7
    assert max(strangers) <= 0.1


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda gallery: pickle.loads(pickle.dumps(gallery))])
def test_a_copy_has_everyone_and_changes_apart(duplicate, path):
    gallery = lbpcore.load(path)
    other = duplicate(gallery)
    other.add_templates(["Hedy"], templates(1))
    other.remove("Ada")
    assert other.search(templates(0, 3))[2].name == "Grace"
    assert (gallery.names, other.names) == (["Ada", "Grace"], ["Grace", "Hedy"])
    other.save(path)
    assert lbpcore.load(path).names == ["Grace", "Hedy"]


def test_a_removed_person_leaves_nothing_in_the_file_or_its_copies(path):
    gallery, backup = lbpcore.load(path), path.with_name("backup")
    gallery.save(backup)
    gallery.remove(" Grace")
    for target in (path, backup):
        gallery.save(target)
        data = target.read_bytes()
        assert b"Grace" not in data
        assert [row.tobytes()[:16] in data for row in templates(0, 3)] == [True, False, False]
    assert all(each.stat().st_size == 0 for each in path.parent.glob(".*"))
    with pytest.raises(ValueError, match="'Grace' is not in the gallery"):
        gallery.remove("Grace")


def test_a_stale_writer_neither_loses_an_enrolment_nor_revives_a_person(path):
    first, second = Gallery.load(path), Gallery.load(path)
    first.remove("Ada")
    first.add_templates(["Edsger"], templates(1))
    second.add_templates(["Alan"], templates(2))
    first.save(path)
    second.save(path)
    assert second.names == Gallery.load(path).names == ["Alan", "Edsger", "Grace"]


def test_a_removal_takes_every_photo_of_that_name_and_merging_never_loosens_the_rate(path):
    stale, other = Gallery.load(path), Gallery(far=0.001)
    other.add_templates(["Ada", "Grace"], templates(1, 2))
    other.remove("Grace")
    other.save(path)
    assert other.names == ["Ada"]
    stale.remove("Ada")
    stale.add_templates(["Ada"], templates(0))
    Gallery().save(path)
    assert Gallery.load(path).far == 0.001
    stale.save(path)
    assert [match and match.name for match in Gallery.load(path).search([*templates(0), *templates(1)])] == [
        "Ada",
        None,
    ]


def test_writers_at_once_lose_no_enrolment(tmp_path, python):
    code = """
        import os, numpy as np, lbpcore
        for number in range(8):
            gallery = lbpcore.Gallery()
            gallery.add_templates([f"{os.getpid()} {number}"], np.eye(384)[:1])
            gallery.save(os.environ["GALLERY"])
    """
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: python(code, GALLERY=str(tmp_path / "g")), range(3)))
    assert len(Gallery.load(tmp_path / "g")) == 24


def test_another_model_or_another_file_is_refused_and_nothing_is_lost(path, aligned):
    other, before = FaceVerifier().fit_people(aligned, np.arange(24) // 6), path.read_bytes()
    for call in (lambda: Gallery.load(path, other), lambda: Gallery(other).save(path)):
        with pytest.raises(ValueError, match="made with another model"):
            call()
    assert path.read_bytes() == before
    lbpcore.save(other, path.with_name("model"))
    with pytest.raises(ValueError, match="holds a FaceVerifier, not a gallery"):
        Gallery().save(path.with_name("model"))
    with pytest.raises(ValueError, match="rows of 384"):
        Gallery().search(other.transform(aligned[0]))


def test_refitting_a_verifier_does_not_reach_its_gallery(aligned):
    verifier = FaceVerifier.pretrained()
    gallery = Gallery(verifier)
    verifier.fit(aligned)
    assert gallery.verifier.fingerprint() == FaceVerifier.pretrained().fingerprint()


def test_names_stay_text(tmp_path):
    gallery, names = Gallery(), ["Zoe\u0308", "Zo\u00eb", 'a"\n\0', "\udc80"]
    gallery.add_templates(names, templates(0, 4))
    gallery.save(tmp_path / "g")
    assert Gallery.load(tmp_path / "g").names == sorted(names[1:])
    with pytest.raises(ValueError, match="1 to 256 characters"):
        gallery.add_templates([" "], templates(0))


def test_a_gallery_of_format_1_opens_with_its_model():
    gallery = lbpcore.load(DATA / "gallery-format-1.safetensors")
    faces = np.uint8([np.indices((128, 128))[0] % 5 * 20, np.indices((128, 128))[1] % 11 * 20])
    matches = gallery.search(gallery.verifier.transform(faces))
    assert [match.name for match in matches] == ["Ada", "Zo\u00eb"]
    assert [match.score for match in matches] == pytest.approx([1, 1], abs=1e-4)


def test_a_backup_does_not_bring_a_removed_person_back(path):
    backup = path.with_name("backup")
    older = Gallery.load(path)
    older.add_templates(["Ada"], templates(1))  # Only the backup ever has this photo of her.
    older.save(backup)
    remover = Gallery.load(path)
    remover.remove("Ada")
    remover.save(path)
    Gallery.load(backup).save(path)
    gallery = Gallery.load(path)
    for target in (backup, path):
        gallery.save(target)
        assert Gallery.load(target).names == ["Grace"]
        assert b"Ada" not in target.read_bytes()


def test_a_removed_person_can_be_enrolled_again_from_the_same_photo(path):
    stale, gallery = Gallery.load(path), Gallery.load(path)
    gallery.remove("Grace")
    gallery.save(path)
    fresh = Gallery()
    fresh.add_templates(["Grace"], templates(0, 3)[1:2])
    for writer in (fresh, stale, gallery):
        writer.save(path)
        assert [match and match.name for match in Gallery.load(path).search(templates(0, 3))] == ["Ada", "Grace", None]


def test_a_clock_that_is_behind_cannot_undo_a_removal(path, monkeypatch):
    stale, gallery = Gallery.load(path), Gallery.load(path)
    monkeypatch.setattr("time.time_ns", lambda: 5)
    gallery.remove("Ada")
    gallery.save(path)
    stale.save(path.with_name("backup"))
    Gallery.load(path.with_name("backup")).save(path)
    assert Gallery.load(path).names == ["Grace"]


@pytest.mark.parametrize("seed", range(8))
def test_no_order_of_writers_and_backups_revives_or_loses_anyone(seed, tmp_path):
    rng, paths = np.random.default_rng(seed), [tmp_path / name for name in "abc"]
    small = lbpcore.load(DATA / "gallery-format-1.safetensors").verifier
    row = np.eye(len(small.projection_.offsets))[:1]
    writers, enrolled, removed = [Gallery(small) for _ in range(3)], set(), set()
    for path in paths:
        writers[0].save(path)
    for step in range(40):
        writer, chance = writers[rng.integers(3)], rng.random()
        if chance < 0.3:
            writer.add_templates([str(step)], row)
            enrolled.add(str(step))
        elif chance < 0.45 and writer.names:
            writer.remove(name := rng.choice(writer.names))
            removed.add(name)
        elif chance < 0.55:
            writers.append(Gallery.load(rng.choice(paths)))
        else:
            writer.save(rng.choice(paths))
    for writer in writers:
        for path in rng.permutation(paths):
            writer.save(path)
    assert Gallery.load(paths[0]).names == sorted(enrolled - removed)


def test_a_stale_writer_keeps_a_stricter_rate_and_a_fresh_one_may_loosen_it(path):
    stale, looser, strict = (Gallery.load(path) for _ in range(3))
    strict.far, looser.far = 0.001, 0.1
    for writer in (strict, stale, looser):
        writer.save(path)
        assert Gallery.load(path).far == writer.far == 0.001
    looser.far = 0.1
    looser.save(path)
    assert Gallery.load(path).far == 0.1
    looser.far = 7
    with pytest.raises(ValueError, match="far=7"):
        looser.save(path)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_a_gallery_is_its_owners_alone_unless_it_is_shared_with_a_group(path):
    assert path.stat().st_mode & 0o777 == 0o600
    for before, after in ((0o644, 0o600), (0o660, 0o660)):
        path.chmod(before)
        Gallery.load(path).save(path)
        assert path.stat().st_mode & 0o777 == after


def test_templates_of_any_layout_are_saved_whole(tmp_path):
    gallery = Gallery()
    gallery.add_templates(list("abcde"), np.asfortranarray(templates(0, 5)))
    gallery.save(tmp_path / "g")
    assert [match.name for match in Gallery.load(tmp_path / "g").search(templates(0, 5))] == list("abcde")


def test_a_gallery_of_format_2_keeps_its_removal_against_one_of_format_1(tmp_path):
    path = shutil.copy(DATA / "gallery-format-2.safetensors", tmp_path)
    assert Gallery.load(path).names == ["Zo\u00eb"]
    Gallery.load(DATA / "gallery-format-1.safetensors").save(path)
    assert Gallery.load(path).names == ["Zo\u00eb"]


def test_every_face_is_named_and_one_of_two_is_not_enrolled_unchosen(people):
    gallery, two = Gallery(), np.hstack([people[0, 0], people[1, 0]])
    with pytest.raises(ValueError, match="2 faces of like size"):
        gallery.add("Ann", two)
    for name, face in zip(("Ann", "Bo"), sorted(lbpcore.faces.detect(two), key=lambda face: face.box), strict=True):
        gallery.add(name, two, face)
    found = gallery.identify_all(np.hstack([people[1, 1], people[0, 1]]))
    assert {match.name: face.box[0] > 250 for face, match in found} == {"Ann": True, "Bo": False}
    assert gallery.identify_all(np.zeros((50, 50), np.uint8)) == []


def test_faces_that_were_enrolled_from_hogs_boxes_are_named_from_the_defaults(people):
    gallery = Gallery()
    for number in range(4):
        gallery.add(str(number), people[number, 0], detector=lbpcore.faces.HogDetector())
    assert [gallery.identify(people[number, 1]).name for number in range(4)] == list("0123")
    assert min(gallery.identify(photo).score for photo in people[:, 0]) > 0.85
