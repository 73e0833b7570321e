import pytest

from lbpcore.io.lfw import image_paths, read_people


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
