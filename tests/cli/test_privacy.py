import io
import json
import os
import stat
import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms

import lbpcore
from lbpcore.experiments.demo import portrait
from lbpcore.images.reading import read_grey_bytes
from reference.images import STORED
from reference.png import chunks_of, png_of

HEAD = portrait()[20:220, 124:324]
BOX = ("--only-boxes", "--box", "2,3,6,4")


@pytest.fixture(autouse=True)
def _key(cli, _in_scratch_folder):
    assert cli("keygen", "key").status == 0


@pytest.fixture
def colour(rng):
    return rng.integers(0, 256, (12, 20, 3), dtype=np.uint8)


@pytest.fixture
def round_trip(cli):
    def run(name, *options):
        before = Path(name).read_bytes()
        assert cli("deappear", name, "--key", "key", "-o", "hidden.png", *(options or BOX)).errors == []
        assert cli("reappear", "hidden.png", "--key", "key", "-o", "back.png").errors == []
        assert Path(name).read_bytes() == before
        return imagecodecs.imread("hidden.png"), imagecodecs.imread("back.png")

    return run


def test_a_key_is_private_random_and_never_replaced(cli):
    first = Path("key").read_text()
    result = cli("keygen", "other")
    assert Path("other").read_text() != first
    assert Path("other").read_text()[-20:-1] not in result.out
    assert os.name == "nt" or stat.S_IMODE(Path("key").stat().st_mode) == 0o600
    Path("link").symlink_to("nowhere")
    for name in ("key", "link"):
        assert "never replaces" in cli("keygen", name).errors[0]
    assert (Path("key").read_text(), Path("nowhere").exists()) == (first, False)


def test_a_key_survives_editors_and_is_never_echoed(cli, write, colour):
    write("a.png", colour)
    text = Path("key").read_text().strip()
    png = lbpcore.deappear("a.png", "key", (0, 0, 5, 5))
    for saved in (f"\ufeff{text}\r\n\r\n", f" {text.upper()} ", f"{text[:40]}\n{text[40:]}"):
        assert_array_equal(lbpcore.reappear(png, saved.encode()), colour)
    Path("short").write_text(text[:-1])
    for key, cause in [(text, "cannot be read"), ("short", "the key is damaged"), ("a.png", "not one from keygen")]:
        (line,) = cli("deappear", "a.png", "--key", key, "-o", "out", *BOX).errors
        assert cause in line
        assert text[20:40] not in line
    Path("key").rename("key.png")
    assert "is an input" in cli("deappear", "a.png", "--key", "key.png", "-o", "key.png", "--force", *BOX).errors[0]


@pytest.mark.parametrize("orientation", STORED)
def test_boxes_are_in_displayed_coordinates(orientation, colour, write, round_trip):
    exif = Image.Exif()
    exif[0x0112] = orientation
    write("a.webp", STORED[orientation](colour).copy(), exif=exif, lossless=True)
    hidden, back = round_trip("a.webp")
    assert_array_equal(back, colour)
    colour[3:7, 2:8] = 128
    assert_array_equal(hidden, colour)


@pytest.mark.parametrize(
    ("mode", "name", "shown"),
    [
        ("L", "a.pgm", "L"),
        ("1", "a.png", "L"),
        ("LA", "a.png", "LA"),
        ("P", "é a.gif", "RGB"),
        ("RGBA", "a.tiff", "RGBA"),
        ("CMYK", "a.jpg", "RGB"),
        ("RGB", "a b.JPG", "RGB"),
    ],
)
def test_every_mode_comes_back(mode, name, shown, colour, round_trip):
    Image.fromarray(np.dstack([colour, colour[..., 0]])).convert("RGBA" if "A" in mode else "RGB").convert(mode).save(
        name
    )
    with Image.open(name) as image:
        assert_array_equal(round_trip(name)[1], image.convert(shown))


@pytest.mark.parametrize(("channels", "name"), [(1, "a.png"), (1, "a.tif"), (2, "a.png"), (3, "a.tif"), (4, "a.png")])
def test_sixteen_bits_are_never_cut(channels, name, rng, round_trip):
    pixels = rng.integers(0, 65536, (12, 20, channels), dtype=np.uint16).squeeze()
    imagecodecs.imwrite(name, pixels)
    assert_array_equal(round_trip(name)[1], pixels, strict=True)


def test_a_transparent_palette_colour_stays_transparent(colour, round_trip):
    Image.fromarray(colour).convert("P").save("a.png", transparency=0)
    with Image.open("a.png") as image:
        assert_array_equal(round_trip("a.png")[1], image.convert("RGBA"))


def test_a_transparent_grey_of_sixteen_bits_stays_transparent(write, round_trip):
    write("a.png", grey := np.arange(240, dtype=np.uint16).reshape(12, 20) % 7 * 999, transparency=0)
    assert_array_equal(round_trip("a.png")[1], np.dstack([grey, (grey > 0) * 65535]))


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA", "CMYK"])
def test_a_turned_tiff_that_pillow_has_opened_gives_what_its_path_does(mode, colour):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(colour).convert(mode).save("a.tif", exif=exif)
    with Image.open("a.tif") as image:
        by_path, by_image = (
            imagecodecs.png_decode(lbpcore.deappear(each, "key", (1, 1, 5, 5))) for each in ("a.tif", image)
        )
        assert_array_equal(read_grey_bytes(image), read_grey_bytes("a.tif"))
    assert_array_equal(by_image, by_path)


def test_nothing_but_the_colour_profile_survives(colour, round_trip):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image, exif = Image.fromarray(colour), Image.Exif()
    exif[0x013B] = "SECRET artist"
    exif.get_ifd(0x8825)[1] = "N"
    image.save(thumbnail := io.BytesIO(), "JPEG")
    notes = {"exif": exif.tobytes() + thumbnail.getvalue(), "xmp": b"<x>SECRET</x>", "comment": b"SECRET"}
    image.save("a.jpg", "MPO", save_all=True, append_images=[image.rotate(180)], icc_profile=profile, **notes)
    round_trip("a.jpg")
    for name, own in (("hidden.png", {b"lbPc"}), ("back.png", set())):
        data = Path(name).read_bytes()
        assert {kind for kind, _ in chunks_of(data)} == {b"IHDR", b"iCCP", b"IDAT", b"IEND"} | own
        assert b"SECRET" not in data
        with Image.open(name) as output:
            assert output.info == {"icc_profile": profile}


def test_overlapping_boxes_and_boxes_over_the_edge_come_back(colour, write, round_trip):
    write("a.png", colour)
    hidden, back = round_trip(
        "a.png", "--only-boxes", "--box", "-3,-3,9,9", "--box", "4, 4, 99, 3", "--box", "(4,4,2,2)"
    )
    assert_array_equal(back, colour)
    assert (hidden[:6, :6] == 128).all()
    assert (hidden[4:7, 4:] == 128).all()


def test_a_folder_keeps_its_structure_and_carries_on_past_bad_files(cli, write, colour):
    for name in ("a.jpg", "a.png", "x/b.png", "y/b.png"):
        write(f"in/{name}", colour)
    image = Image.fromarray(colour)
    for name in ("moving.png", "pages.tif"):
        image.save(f"in/{name}", save_all=True, append_images=[image.rotate(180)])
    Path("in/cut.png").write_bytes(Path("in/a.png").read_bytes()[:200])
    Path("in/text.heic").write_text("hello")
    header, *rest = chunks_of(Path("in/a.png").read_bytes())
    Path("in/bomb.png").write_bytes(png_of([(b"IHDR", struct.pack(">II", 10**5, 10**5) + header[1][8:]), *rest]))
    tifffile.imwrite("in/floats.tif", np.ones((12, 20), np.float32))
    result = cli("deappear", "in", "--key", "key", "-o", "out", *BOX)
    assert result.status == 1
    causes = [
        "bomb.png.*exceeds",
        "cut.png",
        "floats.tif",
        "moving.png.*frames",
        "pages.tif.*pages",
        "text.heic",
    ]
    for line, cause in zip(result.errors, causes, strict=True):
        assert all(word in line for word in cause.split(".*"))
    expected = ["a.jpg.png", "a.png.png", "x/b.png", "y/b.png"]
    assert cli("reappear", "out", "--key", "key", "-o", "back").status == 0
    for folder in map(Path, ("out", "back")):
        assert sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*")) == expected


def test_faces_are_found_in_a_folder_and_a_photo_without_one_gets_no_output(cli, write):
    write("in/face.png", HEAD)
    write("in/wall.png", np.zeros_like(HEAD))
    result = cli("deappear", "in", "--key", "key", "-o", "out", "--json")
    assert result.status == 1
    assert result.errors == ["lbpcore: in/wall.png: no face was found; --box names a place to cover"]
    assert [path.name for path in Path("out").iterdir()] == ["face.png"]
    (report,) = json.loads(result.out)["written"]
    assert report["covered"] == [list(box) for box in lbpcore.privacy.find_faces(HEAD)]
    assert (imagecodecs.imread("out/face.png")[40:160, 40:160] == 128).all()


def test_faces_can_be_chosen_and_boxes_added_and_the_preview_shows_no_hidden_face(cli, write, centerface):
    write("two.png", photo := np.hstack([HEAD, HEAD]))
    command = ("deappear", "two.png", "--key", "key", "-o", "out.png", "--detector-model", centerface)
    assert "number found is 2" in cli(*command, "--faces", 3).errors[0]
    result = cli(*command, "--faces", 2, "--box", "0,0,5,5", "--preview", "preview.png")
    assert "covered face 2 at" in result.out
    assert "0,0,5,5; NOT covered: face 1 at" in result.out
    hidden, preview = imagecodecs.imread("out.png"), imagecodecs.imread("preview.png")
    assert_array_equal(hidden[50:150, 50:150], photo[50:150, 50:150])
    assert (hidden[50:150, 250:350] == 128).all()
    assert (preview[50:150, 250:350] == 128).all()
    assert (preview == (0, 255, 0)).all(axis=2).any()
    assert "another place" in cli(*command, "--preview", "out.png", "--force").errors[0]


def test_a_wrong_key_or_a_resaved_file_gives_no_output(cli, write, colour, round_trip):
    write("a.png", colour)
    write("resaved.png", round_trip("a.png")[0])
    cli("keygen", "other")
    for name, key, cause in [("hidden.png", "other", "key is wrong"), ("resaved.png", "key", "dropped it")]:
        result = cli("reappear", name, "--key", key, "-o", "no.png")
        assert result.status == 1
        assert cause in result.errors[0]
    assert not Path("no.png").exists()


def test_the_glyph_scheme_warns_and_comes_back_by_any_inverter(cli, write, faces):
    write("a.png", faces[99])
    lbpcore.save(model := lbpcore.CoupledDictionary(n_atoms=20, random_state=0).fit(faces[:30]), "model")
    result = cli(
        "deappear", "a.png", "--key", "key", "-o", "g.png", "--scheme", "glyph", "--only-boxes", "--box", "0,0,32,32"
    )
    assert "Anyone can undo" in result.out
    assert "ANYONE CAN UNDO IT" in " ".join(cli("deappear", "--help").out.split())
    codes = lbpcore.lbp(faces[99])
    for options, expected in [
        (("--model", "model"), model.invert(codes)),
        (("--method", "neural"), lbpcore.invert(codes, method="neural")),
    ]:
        assert cli("reappear", "g.png", "--key", "key", "-o", "back.png", "--force", *options).status == 0
        assert_array_equal(imagecodecs.imread("back.png"), expected)


def test_faces_can_be_kept_and_the_margin_and_threshold_set(cli, write):
    write("two.png", photo := np.hstack([HEAD[:, :150], HEAD[:, 50:]]))

    def hide(*options):
        result = cli("deappear", "two.png", "--key", "key", "-o", "out.png", "--force", "--json", *options)
        return result.errors or json.loads(result.out)["written"][0]

    report = hide("--keep", 1, "--style", "soft")
    assert report["uncovered"] == report["faces"][:1]
    assert_array_equal(imagecodecs.imread("out.png")[60:140, 60:140], photo[60:140, 60:140])
    assert hide("--keep", 1, "--keep", 2)["covered"] == []
    assert hide("--margin", 0)["faces"][0][2] == pytest.approx(report["faces"][0][2] / 1.7, abs=3)
    assert "no face was found" in hide("--threshold", 0.99)[0]
    assert "either --keep or --faces" in hide("--keep", 1, "--faces", 2)[0]
