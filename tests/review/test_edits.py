import os
import signal
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from reference.video import scene

DRAWN = {"box": [100, 5, 20, 20], "found": None, "kept": False}


def put(served, revision, marks, kept_tracks=()):
    return served.ask("items/0", "PUT", {"revision": revision, "marks": marks, "kept_tracks": kept_tracks})


def save(served):
    return served.ask("items/0/save", "POST", {"revision": None})


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def test_the_result_is_that_of_the_command(serve, cli):
    served = serve("--style", "soft")
    first, second = served.searched()["marks"]
    put(served, 0, [first | {"kept": True}, second, DRAWN])
    assert save(served).json["saved"]
    cli(
        "deappear", "in/pair.png", "--key", "key", "-o", "a.png", "--style", "soft", "--keep", 1, "--box", "100,5,20,20"
    )
    assert_array_equal(pixels("out/pair.png"), pixels("a.png"))


def test_bad_and_outdated_edits_change_nothing(serve):
    served = serve()
    served.searched()
    before = put(served, 0, [DRAWN]).json
    assert put(served, 0, []).status == 409
    assert served.ask("items/0/save", "POST", {"revision": 0}).status == 409
    for change in ({"box": [1, 2, 3]}, {"box": [900, 0, 5, 5]}, {"box": "x"}, {"box": [0, 0, -4, 4]}, {"found": 2}):
        assert put(served, 1, [DRAWN | change]).status == 400
    assert served.searched() == before


def test_it_replaces_its_own_result_and_no_other(serve):
    served = serve()
    served.searched()
    assert save(served).status == 200
    assert not put(served, 0, [DRAWN]).json["saved"]
    assert save(served).status == 200
    Path("out/pair.png").write_bytes(b"another's")
    assert "exists; --force" in save(served).json["error"]
    assert Path("out/pair.png").read_bytes() == b"another's"


def test_edits_belong_to_the_contents_of_a_file(serve):
    served = serve()
    served.searched()
    put(served, 0, [DRAWN])
    served.kill()
    os.utime("in/pair.png", (0, 0))
    served = serve("--margin", "0.5")
    assert served.searched()["marks"] == [DRAWN]
    Image.fromarray(scene((80, 20))).save("in/pair.png")
    assert "has changed" in save(served).json["error"]
    served.kill()
    assert [mark["found"] for mark in serve().searched()["marks"]] == [0]


def test_a_damaged_record_is_named_and_left_alone(serve):
    (served := serve()).searched()
    served.kill()
    (record,) = Path("out/.lbpcore-review").iterdir()
    record.write_text("{")
    assert record.name in serve().searched()["error"]
    assert record.read_text() == "{"


@pytest.mark.skipif(os.name == "nt", reason="it sends a signal")
def test_a_thousand_photos_are_listed_before_they_are_searched_and_ctrl_c_ends_it(serve):
    for number in range(999):
        os.link("in/pair.png", f"in/{number}.png")
    served = serve()
    assert len(served.searched(900)["marks"]) == 2
    groups = [row["group"] for row in served.ask("items").json["items"]]
    assert (len(groups), groups.count("waiting") > 100) == (1000, True)
    served.process.send_signal(signal.SIGTERM if signal.getsignal(signal.SIGINT) == signal.SIG_IGN else signal.SIGINT)
    assert "Traceback" not in served.process.communicate(timeout=60)[1]
