import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lbpcore import Pattern, invert, lbp
from lbpcore.images.reading import read_grey


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_a_glyph_needs_no_other_argument(radius, cli, write, faces, rng):
    ordering = rng.permutation((2 * radius + 1) ** 2 - 1)
    write("face.png", faces[0])
    cli("encode", "face.png", "-o", "glyphs", "--radius", radius, "--ordering", ",".join(map(str, ordering)))
    (written,) = json.loads(cli("invert", next(Path("glyphs").iterdir()), "--json").out)["written"]
    key = Pattern.square(radius, ordering)
    assert written["pattern"] == repr(key)
    assert_array_equal(read_grey(written["output"]), invert(lbp(faces[0], key), key))


def test_the_options_do_what_python_does(cli, write, faces):
    write("square.png", lbp(faces[0], Pattern.square().rotated(2)))
    assert cli("invert", "square.png", "-o", "a.png", "--method", "neural").status == 0
    assert_array_equal(read_grey("a.png"), invert(lbp(faces[0]), method="neural"))

    circle = Pattern.circular(8, 2)
    write("circle.png", codes := lbp(faces[0], circle, "valid"))
    assert "--points" in cli("invert", "circle.png").errors[0]
    assert cli("invert", "circle.png", "-o", "b.png", "--points", 8, "--radius", 2, "--border", "valid").status == 0
    assert_array_equal(read_grey("b.png"), invert(codes, circle, "valid"))


def test_a_folder_carries_on_past_what_cannot_be_inverted(cli, write, faces):
    write("in/a.jpg", lbp(faces[0]), quality=95)
    write("in/b.png", faces[0])
    write("in/c.png", lbp(np.tile(np.arange(32), (32, 1))))
    write("in/d.png", np.dstack([faces[0], faces[1], faces[2]]))
    write("in/flat.png", lbp(np.zeros((9, 9))))
    write("in/good.png", lbp(faces[0]))
    result = cli("invert", "in", "-o", "out")
    assert result.status == 1
    for line, cause in zip(result.errors, ["damaged", "damaged", "too flat", "damaged"], strict=True):
        assert cause in line
    assert sorted(path.name for path in Path("out").iterdir()) == ["flat.png", "good.png"]
    assert cli("invert", "in/c.png", "--ordering", "0,1,2,3,4,5,6,7").status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--ordering", "0,1,2"], "has 3 places"),
        (["--nonzero", 3], "for a dictionary"),
        (["--method", "direct", "--model", "m"], "takes no model"),
        (["--model", "absent.onnx"], "absent.onnx"),
    ],
)
def test_options_that_do_not_fit_are_refused_once(arguments, cause, cli, write, faces):
    write("in/a.png", lbp(faces[0]))
    write("in/b.png", lbp(faces[1]))
    (line,) = cli("invert", "in", *arguments).errors
    assert cause in line
