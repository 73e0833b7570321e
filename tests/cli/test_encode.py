import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from lbpcore import Pattern, lbp


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize("ordering", ["3,1,0,2,7,6,5,4", "[3, 1, 0, 2, 7, 6, 5, 4]", "3 1 0 2 7 6 5 4"])
def test_a_glyph_holds_the_codes_under_its_ordering(ordering, cli, write, faces):
    write("a.png", faces[0])
    assert cli("encode", "a.png", "-o", "new/glyph.png", "--ordering", ordering).status == 0
    assert_array_equal(read("new/glyph.png"), lbp(faces[0], Pattern.square(1, [3, 1, 0, 2, 7, 6, 5, 4])))


def test_wide_codes_are_stored_whole(cli, write, faces):
    write("a.png", faces[0])
    cli("encode", "a.png", "-o", "out", "--radius", 2)
    assert_array_equal(read("out/a.png") @ [65536, 256, 1], lbp(faces[0], Pattern.square(2)))
    cli("encode", "a.png", "-o", "out", "--radius", 3, "--border", "valid")
    assert_array_equal(np.load("out/a.npy"), lbp(faces[0], Pattern.square(3), "valid"))


def test_no_two_inputs_share_an_output(cli, write, faces):
    names = ["in/a.bmp", "in/a.png", "in/a.png.TIF", "in/x/é b.png", "in/y/é b.png", "other/a.png"]
    for name, face in zip(names, faces, strict=False):
        write(name, face)
    Path("in/.DS_Store").touch()
    Path("in/notes.txt").touch()
    written = json.loads(cli("encode", "in", "other/a.png", "in/a.png", "-o", "out", "--json").out)["written"]
    assert len(written) == len(files_in("out")) == len(names)
    assert {"in/a.bmp.png", "in/x/é b.png", "other/a.png"} < set(files_in("out"))
    for entry in written:
        assert_array_equal(read(entry["output"]), lbp(faces[names.index(entry["input"])]))


def test_each_bad_file_gets_one_line_and_the_rest_are_done(cli, write, faces):
    write("in/good.png", faces[0])
    write("in/cut.JPG", faces[1], format="JPEG")
    Path("in/cut.JPG").write_bytes(Path("in/cut.JPG").read_bytes()[:400])
    Path("in/text\n.png").write_text("not a picture")
    whole = Path("in/good.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60000, 60000) + whole[24:29]
    Path("in/bomb.png").write_bytes(whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:])
    result = cli("encode", "in", "in/absent.png", "-o", "out")
    assert result.status == 1
    assert files_in("out") == ["good.png"]
    for line, name in zip(result.errors, ["bomb.png", "cut.JPG", "text\\n.png", "absent.png"], strict=True):
        assert name in line


def test_nothing_is_overwritten_without_force_and_inputs_never(cli, write, faces):
    write("in/a.png", faces[0])
    write("b.png", faces[1])
    assert cli("encode", "in/a.png", "-o", "b.png").errors == ["lbpcore: b.png exists; --force overwrites it"]
    assert_array_equal(read("b.png"), faces[1])
    assert cli("encode", "in/a.png", "-o", "b.png", "--force").status == 0
    assert_array_equal(read("b.png"), lbp(faces[0]))
    for arguments in (["in/a.png", "-o", "in/../in/a.png"], ["in", "-o", "in"]):
        assert "is an input" in cli("encode", *arguments, "--force").errors[0]
    assert_array_equal(read("in/a.png"), faces[0])


def test_earlier_results_inside_the_input_folder_are_not_inputs(cli, write, faces):
    write("in/a.png", faces[0])
    for _ in range(2):
        assert cli("encode", "in", "-o", "in/glyphs", "--force").status == 0
    assert files_in("in") == ["a.png", "glyphs/a.png"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.png", "-o", "g.jpg"], "would not keep"),
        (["a.png", "-o", "g.png", "--radius", 3], "use .npy"),
        (["a.png", "a.png", "-o", "g.png"], "name a folder"),
        (["a.png", "-o", "a.png/out"], "not a writable folder"),
        (["a.png", "-o", "out", "--ordering", "1,2,3"], "3 entries"),
        (["a.png", "-o", "out", "--ordering", "one"], "whole numbers"),
        (["a.png", "-o", "out", "--radius", 9], "--radius"),
        (["empty", "-o", "out"], "holds no"),
        (["a.png"], "--output"),
    ],
)
def test_bad_arguments_get_one_line_and_write_nothing(arguments, message, cli, write, faces):
    write("a.png", faces[0])
    Path("empty").mkdir()
    result = cli("encode", *arguments)
    assert result.status != 0
    assert len(result.errors) == 1
    assert message in result.errors[0]
    assert files_in(".") == ["a.png"]


@pytest.mark.parametrize(
    ("points", "mapping", "name"),
    [(8, "raw", "a.png"), (16, "raw", "a.npy"), (16, "uniform", "a.png"), (24, "uniform", "a.npy")],
)
def test_circular_codes_are_stored_whole(points, mapping, name, cli, write, faces):
    write("a.png", faces[0])
    assert cli("encode", "a.png", "-o", "out", "--points", points, "--radius", 2.5, "--mapping", mapping).status == 0
    stored = (np.load if name == "a.npy" else read)(f"out/{name}")
    assert_array_equal(stored, lbp(faces[0], Pattern.circular(points, 2.5, mapping=mapping)))


@pytest.mark.parametrize(
    "command",
    [
        "encode a.png -o out --mapping uniform",
        "encode a.png -o out --radius 1.5",
        "encode a.png -o out --ordering 1,2,3",
        "encode a.png -o out.jpg",
        "features . -o out.npy",
        "pack . -o out.npz",
        "invert a.png --nonzero 3",
    ],
)
def test_bad_usage_has_a_status_of_its_own(command, cli, write, faces):
    write("a.png", faces[0])
    result = cli(*command.split())
    assert (result.status, len(result.errors)) == (2, 1)
