import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lbpcore
from lbpcore import CoupledDictionary, Pattern, lbp
from lbpcore.images.reading import read_grey


@pytest.fixture
def model(faces):
    fitted = CoupledDictionary(n_atoms=40, random_state=0).fit(faces[:80])
    lbpcore.save(fitted, "model")
    return fitted


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_the_commands_do_what_python_does(radius, cli, write, faces):
    for number, face in enumerate(faces[:40]):
        write(f"faces/{number:02}.png", face)
    write("new.png", faces[99])
    assert cli("train", "dictionary", "faces", "-o", "model", "--radius", radius, "--atoms", 30).status == 0
    assert cli("encode", "new.png", "-o", "glyphs", "--radius", radius).status == 0
    assert cli("invert", "glyphs", "--model", "model", "-o", "back").status == 0
    model = CoupledDictionary(Pattern.square(radius), 30, random_state=0).fit(faces[:40])
    assert_array_equal(read_grey("back/new.png"), model.invert(lbp(faces[99], model.pattern)))


def test_training_brings_sizes_and_depths_together_and_reports_bad_files(cli, write, faces):
    write("faces/a.png", faces[0].repeat(8, axis=0).repeat(8, axis=1))
    write("faces/b.png", faces[1].repeat(2, axis=0).repeat(2, axis=1) * np.uint16(257))
    write("faces/c.png", np.pad(faces[2], ((0, 0), (5, 5))))
    Path("faces/d.png").touch()
    result = cli("train", "dictionary", "faces", "-o", "model", "--json")
    assert (result.status, json.loads(result.out)["faces"], result.errors) == (
        1,
        3,
        ["lbpcore: faces/d.png is not an image"],
    )
    assert lbpcore.metrics.psnr(faces[:3], lbpcore.load("model").invert(lbp(faces[:3]))).min() > 45


def test_training_refuses_to_overwrite(cli, write, faces):
    write("faces/a.png", faces[0])
    Path("model").write_text("mine")
    assert "--force" in cli("train", "dictionary", "faces", "-o", "model").errors[0]
    assert "is an input" in cli("train", "dictionary", "faces", "-o", "faces/a.png", "--force").errors[0]
    assert Path("model").read_text() == "mine"


def test_ctrl_c_in_training_leaves_no_file(write, faces):
    for number, face in enumerate(faces[:40]):
        write(f"faces/{number}.png", face)
    Path("faces/bad.png").touch()  # Its error shows that training is about to begin.
    command = [
        sys.executable,
        "-m",
        "lbpcore",
        "train",
        "dictionary",
        "faces",
        "-o",
        "model",
        "--iterations",
        "999999999",
    ]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == "lbpcore: interrupted"
    assert process.returncode == 130
    assert [path.name for path in Path().iterdir()] == ["faces"]


def test_a_glyph_of_another_ordering_inverts_with_or_without_it(cli, write, model, faces):
    write("glyph.png", lbp(faces[99], Pattern.square(1, [3, 1, 0, 2, 7, 6, 5, 4])))
    command = ("invert", "glyph.png", "--model", "model", "-o", "face.png", "--force")
    assert "another --ordering" in cli(*command, "--ordering", "0,1,2,3,4,5,6,7").errors[0]
    for ordering in ([], ["--ordering", "3,1,0,2,7,6,5,4"]):
        assert cli(*command, *ordering).status == 0
        assert_array_equal(read_grey("face.png"), model.invert(lbp(faces[99])))


def test_each_bad_glyph_gets_one_line_and_the_rest_are_done(cli, write, model, faces):
    glyph = lbp(faces[99])
    write("in/a.jpg", glyph, quality=95)
    write("in/b.png", read_grey("in/a.jpg"))
    write("in/c.png", glyph[:16])
    write("in/d.png", np.dstack([glyph, glyph, ~glyph]))
    np.save("in/e.npy", glyph[None])
    Path("in/f.npy").write_bytes(Path("in/e.npy").read_bytes()[:-9])
    Path("in/g.npy").touch()
    write("in/saved as colour.png", np.dstack([glyph] * 3))
    result = cli("invert", "in", "--model", "model", "-o", "out")
    assert result.status == 1
    causes = [
        "a.jpg is damaged",
        "b.png: the glyph is damaged",
        "c.png: the glyph is 32x16",
        "d.png",
        "e.npy",
        "f.npy is damaged",
        "g.npy",
    ]
    for line, cause in zip(result.errors, causes, strict=True):
        assert cause in line
    assert [path.name for path in Path("out").iterdir()] == ["saved as colour.png"]
    assert_array_equal(read_grey("out/saved as colour.png"), model.invert(glyph))


def test_a_wrong_model_file_is_named(cli, write, faces):
    write("glyph.png", lbp(faces[0]))
    lbpcore.save(lbpcore.KSVD(1, 1).fit(np.eye(2)), "ksvd")
    for name in ("absent", "glyph.png", "ksvd"):
        (line,) = cli("invert", "glyph.png", "--model", name, "-o", "out").errors
        assert line.startswith(f"lbpcore: {name}")
