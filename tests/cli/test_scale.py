import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_packing_carries_on_past_bad_files(cli, write, faces, people):
    write("in/a.png", faces[0].repeat(2, axis=0).repeat(2, axis=1))
    Path("in/b.png").touch()
    write("in/c/d.png", np.pad(faces[1], ((0, 0), (5, 5))) * np.uint16(257))
    result = cli("pack", "in", "-o", "faces.npy")
    assert (result.status, result.errors) == (1, ["lbpcore: in/b.png is not an image"])
    assert_array_equal(np.load("faces.npy"), faces[:2], strict=True)
    assert "--force" in cli("pack", "in", "-o", "faces.npy").errors[0]

    write("photos/a.png", people[0, 0])
    write("photos/b.png", np.pad(people[0, 0], ((0, 90), (200, 0))))
    assert cli("pack", "photos", "-o", "found.npy", "--detect", "--size", 16).status == 0
    assert cli("pack", "photos", "-o", "central.npy", "--size", 16).status == 0
    found, central = (np.corrcoef(np.load(name).reshape(2, -1))[0, 1] for name in ("found.npy", "central.npy"))
    assert found > central + 0.4

    Path("none").mkdir()
    Path("none/a.png").touch()
    assert cli("pack", "none", "-o", "none.npy").status == 1
    assert not Path("none.npy").exists()


def test_an_array_that_is_not_faces_is_named(cli, faces):
    np.save("flat.npy", faces[0])
    np.save("text.npy", [[["a"]]])
    Path("cut.npy").write_bytes(Path("flat.npy").read_bytes()[:-9])
    for name, cause in [
        ("flat.npy", "not grey faces"),
        ("text.npy", "not grey faces"),
        ("cut.npy", "cut.npy is damaged"),
    ]:
        (line,) = cli("train", "dictionary", name, "-o", "model").errors
        assert cause in line


def kill_and_resume(cli, arguments, model):
    arguments = [*map(str, arguments), "--json", "-o"]
    checkpoint = Path(f"{model}.checkpoint")
    with subprocess.Popen([sys.executable, "-m", "lbpcore", *arguments, model, "--checkpoint-every", "0"]) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert (checkpoint.exists(), Path(model).exists()) == (True, False)
    assert "differs in" in cli(*arguments, model, "--seed", 1).errors[0]
    resumed, straight = (json.loads(cli(*arguments, name).out) | {"model": ""} for name in (model, f"straight-{model}"))
    assert resumed == straight
    assert Path(model).read_bytes() == Path(f"straight-{model}").read_bytes()
    assert not checkpoint.exists()


@pytest.mark.parametrize("limit", ["1GB", "5MB"])
def test_a_killed_run_resumes_and_ends_with_the_same_bytes(limit, cli, faces):
    np.save("faces.npy", faces)
    kill_and_resume(
        cli, ["train", "dictionary", "faces.npy", "--atoms", 24, "--iterations", 60, "--memory-limit", limit], "model"
    )


@pytest.mark.trains
def test_a_killed_run_of_the_network_does_too(cli, write, people):
    write("in/a.png", people[0, 0])
    kill_and_resume(cli, ["train", "inverter", "in", "--steps", 6], "model.onnx")
