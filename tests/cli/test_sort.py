import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def photos(people):
    """One person three times, twice under one name, and a photo without a face."""
    for name, pixels in zip(
        ("a.jpg", "b.png", "trip/A.jpg", "wall.png"), [*people[0, :3], people[0, 0] * 0], strict=True
    ):
        (path := Path("photos", name)).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
    return Path("photos")


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if not path.is_dir())


def test_a_person_gets_exact_copies_and_a_contact_sheet(cli, photos):
    (photos / "a.jpg").chmod(0o600)
    os.utime(photos / "a.jpg", (10**9, 10**9))
    result = cli("sort", photos, "-o", "out")
    assert (result.status, result.out) == (0, "Sorted 3 faces into 1 group in out\nLeft out 1 photo with no face\n")
    assert tree("out") == ["person-01.png", "person-01/A (2).jpg", "person-01/a.jpg", "person-01/b.png"]
    assert Path("out/person-01/A (2).jpg").read_bytes() == (photos / "trip/A.jpg").read_bytes()
    copy = Path("out/person-01/a.jpg").stat()
    assert (copy.st_mode & 0o777, copy.st_mtime) == (0o600, 10**9)
    with Image.open("out/person-01.png") as sheet:
        assert sheet.width > 2 * sheet.height


def test_links_lead_to_the_photos_and_a_bad_file_fails_alone(cli, photos):
    (photos / "broken.jpg").write_bytes(b"no photo")
    result = cli("sort", photos, "-o", "out", "--link", "--json")
    described = json.loads(result.out)
    assert (result.status, described["left_out"]) == (1, [str(photos / "wall.png")])
    assert "broken.jpg" in result.errors[0]
    (group,) = described["groups"]
    assert [Path(face["output"]).readlink() for face in group["faces"]] == [
        Path(face["input"]).resolve() for face in group["faces"]
    ]


def test_a_photo_of_two_goes_to_both_and_a_face_on_its_side_is_upright_on_the_sheet(cli, people):
    Image.fromarray(np.rot90(np.hstack(people[0, :2]))).save("pair.png")
    Image.fromarray(people[0, 0]).save("upright.png")
    assert cli("sort", "pair.png", "-o", "out").status == cli("sort", "upright.png", "-o", "one").status == 0
    assert tree("out") == ["person-01.png", "person-01/pair.png", "person-02.png", "person-02/pair.png"]
    with Image.open("out/person-01.png") as turned, Image.open("one/person-01.png") as upright:
        assert np.corrcoef(*(np.asarray(each)[6:102, 6:102].ravel() for each in (turned, upright)))[0, 1] > 0.6
    assert "nobody who is in 2 photos" in cli("sort", "pair.png", "-o", "none", "--min-photos", 2).out
    assert not Path("none").exists()


@pytest.mark.parametrize("output", ["out", "photos", "photos/out"])
@pytest.mark.parametrize("options", [[], ["--link"]])
def test_a_second_run_replaces_the_first_only_if_forced_and_takes_no_result_as_input(output, options, cli, photos):
    first = cli("sort", photos, "-o", output, *options)
    before = tree(".")
    assert "--force" in cli("sort", photos, "-o", output, *options).errors[0]
    assert cli("sort", photos, "-o", output, "--force", *options).out == first.out
    assert tree(".") == before


def test_force_never_removes_the_last_copy_of_anything(cli, photos):
    cli("sort", photos, "-o", "out")
    (photos / "b.png").unlink()
    before = tree("out")
    assert "b.png is no copy of an input" in cli("sort", photos, "-o", "out", "--force").errors[0]
    assert cli("sort", "out/person-01", "-o", "out", "--force").status == 1
    (photos / "b.png").symlink_to(Path("out/person-01/b.png").resolve())
    assert cli("sort", photos, "-o", "out", "--force").status == 1
    assert tree("out") == before


def test_an_output_that_is_named_like_a_file_is_bad_usage(cli, photos):
    assert cli("sort", photos, "-o", "out.png").status == 2
