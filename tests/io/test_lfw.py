import pytest

from lbpcore.io.lfw import image_paths, read_pairs, read_people


@pytest.mark.parametrize(
    "text",
    ["2\nAnn_B\t1\nCy\t12\n", "\ufeff2\r\nAnn_B\t1\r\nCy\t12", "\n2 \n\nAnn_B   1\n Cy 12 \n\n", "Ann_B\t1\nCy\t12\n"],
)
def test_a_list_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "people.txt").write_bytes(text.encode())
    assert read_people(tmp_path / "people.txt") == {"Ann_B": 1, "Cy": 12}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"3\nAnn 1\nCy 2\n", "2 people, but its header says 3"),
        (b"Ann 1\nCy two\n", "line 2"),
        (b"Ann 1\nAnn 1\n", "listed twice"),
        (b"", "no images"),
        ("Ann 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_list_names_its_fault(data, message, tmp_path):
    (tmp_path / "people.txt").write_bytes(data)
    with pytest.raises(ValueError, match=rf"people\.txt.*{message}"):
        read_people(tmp_path / "people.txt")


def test_a_missing_image_is_named_and_a_stray_file_ignored(tmp_path):
    (tmp_path / "Cy").mkdir()
    for name in ("Cy_0001.jpg", ".DS_Store"):
        (tmp_path / "Cy" / name).touch()
    assert image_paths(tmp_path, {"Cy": 1}) == [tmp_path / "Cy" / "Cy_0001.jpg"]
    with pytest.raises(ValueError, match=r"Cy_0002\.jpg is missing"):
        image_paths(tmp_path, {"Cy": 10**12})


PAIRS = ["Ann\t1\t2", "Ann\t2\tCy\t1", "Cy\t1\t3", "Cy\t3\tDi\t1"]


@pytest.mark.parametrize(("header", "folds"), [("2\t1\n", [0, 0, 1, 1]), ("2\n", None), ("", None)])
@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "  ").replace("\n", " \n\n"),
    ],
)
def test_pairs_read_the_same_however_saved_and_folds_come_only_from_a_header(change, header, folds, tmp_path):
    (tmp_path / "pairs.txt").write_bytes(change(header + "\n".join(PAIRS)).encode())
    pairs = read_pairs(tmp_path / "pairs.txt")
    assert pairs.images == [("Ann", 1), ("Ann", 2), ("Cy", 1), ("Cy", 3), ("Di", 1)]
    assert pairs.indices.tolist() == [[0, 1], [1, 2], [2, 3], [3, 4]]
    assert pairs.same.tolist() == [True, False, True, False]
    assert (None if pairs.folds is None else pairs.folds.tolist()) == folds


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["2 1", *PAIRS[:3]], "3 pairs, but its header says 4"),
        (["2 1", *sorted(PAIRS, key=len)], "1 pairs of each kind"),
        ([*PAIRS, "Ann 1"], "line 5"),
        ([*PAIRS, "Ann one two"], "line 5"),
        (["10 300"], "no pairs"),
    ],
)
def test_a_bad_pair_list_names_its_fault(lines, message, tmp_path):
    (tmp_path / "pairs.txt").write_text("\n".join(lines))
    with pytest.raises(ValueError, match=message):
        read_pairs(tmp_path / "pairs.txt")


def test_view_2_has_ten_folds_of_600(lfw):
    pairs = read_pairs(lfw / "pairs.txt")
    assert (len(pairs.images), pairs.same.sum(), pairs.folds[599:601].tolist(), pairs.folds[-1]) == (
        7701,
        3000,
        [0, 1],
        9,
    )
