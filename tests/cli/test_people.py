import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lbpcore
from lbpcore.images.reading import read_picture


@pytest.fixture(autouse=True)
def _photos(write, people, _in_scratch_folder):
    for person, number in np.ndindex(4, 3):
        write(f"people/P{person}/{number}.png", people[person, number])
    write("new.png", people[1, 5])
    write("wall.png", np.zeros((99, 99), np.uint8))


def test_verify_prints_the_verdict_and_a_rate_only_with_its_source(cli, people):
    photos = "new.png", "people/P1/0.png"
    result = json.loads(cli("verify", *photos, "--far", 0.001, "--json").out)
    expected = lbpcore.FaceVerifier.pretrained().verify(*photos, far=0.001)
    assert result.items() >= (vars(expected) | expected._asdict()).items()
    (line,) = cli("verify", *photos).out.splitlines()
    assert line.startswith("The same person: score 0.")
    Image.fromarray(np.uint8(people[1, 0] * 0.6)).save("dimmer.png")  # It no longer shares the backdrop.
    Image.fromarray(people[1, 0] // 40).save("dark.png")
    assert "measured on LFW" in cli("verify", "new.png", "dimmer.png").out
    (line,) = cli("verify", "new.png", "dark.png").out.splitlines()
    assert line.startswith("Unsure (too dark): score")
    assert cli("verify", "new.png", "wall.png").errors == ["lbpcore: no face was found in wall.png"]


def test_people_are_enrolled_named_and_removed(cli):
    assert cli("enroll", "people", "--gallery", "g").status == 0
    result = cli("identify", "new.png", "wall.png", "--gallery", "g")
    assert (result.status, result.errors) == (1, ["lbpcore: no face was found in wall.png"])
    assert result.out.startswith("new.png: P1 (score 0.")
    assert "give --name" in cli("enroll", "new.png", "--gallery", "g").errors[0]
    assert cli("enroll", "wall.png", "--name", "P1", "--remove", "P1", "--gallery", "g").status == 1
    assert cli("enroll", "--gallery", "g").out.split() == ["P0", "P1", "P2", "P3"]
    assert cli("enroll", "--gallery", "g", *(f"--remove=P{person}" for person in range(4))).status == 0
    assert cli("identify", "new.png", "--gallery", "g").out == "new.png: unknown\n"
    cli("enroll", "new.png", "--name", "a\x1b[2Jb", "--gallery", "g")
    assert "\x1b" not in cli("identify", "new.png", "--gallery", "g").out


def test_a_file_that_is_no_gallery_is_never_replaced(cli):
    before = Path("wall.png").read_bytes()
    assert "wall.png is damaged, or is not" in cli("enroll", "people", "--gallery", "wall.png").errors[0]
    assert Path("wall.png").read_bytes() == before
    assert "absent" in cli("identify", "new.png", "--gallery", "absent").errors[0]


def test_a_trained_model_verifies_and_owns_its_gallery(cli):
    result = json.loads(cli("train", "verifier", "people", "-o", "model", "--json").out)
    assert (result["faces"], result["threshold"]) == (12, lbpcore.load("model").threshold_)
    own, other = (
        json.loads(cli("verify", "new.png", f"people/{who}/0.png", "--model", "model", "--json").out)
        for who in ("P1", "P2")
    )
    assert own["score"] > other["score"]
    cli("enroll", "people/P1", "--name", "P1", "--gallery", "g")
    assert "another model" in cli("enroll", "people", "--gallery", "g", "--model", "model").errors[0]
    Path("people/P3").rename("P3")
    assert "too few people" in cli("train", "verifier", "people", "-o", "other").errors[0]
    assert "at least two people" in cli("train", "verifier", "people/P1", "-o", "other").errors[0]


def test_every_face_is_named_and_drawn_and_enrolling_one_of_two_needs_a_choice(cli, write, people):
    write("two.png", np.hstack([people[0, 0], people[1, 0]]))
    enroll = ("enroll", "two.png", "--gallery", "known", "--name")
    assert "2 faces of like size" in cli(*enroll, "Ann").errors[0]
    assert "number found is 2" in cli(*enroll, "Ann", "--face", 3).errors[0]
    assert [cli(*enroll, name, "--face", number).status for number, name in ((1, "Ann"), (2, "Bo"))] == [0, 0]
    write("group.png", np.hstack([people[1, 1], people[0, 1]]))
    (photo,) = json.loads(cli("identify", "group.png", "--gallery", "known", "--draw", "drawn", "--json").out)["photos"]
    assert sorted((face["face"], face["name"], face["box"][0] > 250) for face in photo["faces"]) == [
        (1, "Bo", False),
        (2, "Ann", True),
    ]
    assert photo["name"] == photo["faces"][0]["name"]
    assert (read_picture("drawn/group.png").pixels == (0, 255, 0)).all(axis=2).any()
