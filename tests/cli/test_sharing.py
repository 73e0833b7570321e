from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import lbpcore
from lbpcore.storage.sealed_file import CHUNK_BYTES
from reference.video import is_covered, scene

DATA = Path(__file__).parents[1] / "data"
BOX = ("--only-boxes", "--box", "13,9,30,21")
HEADER_BYTES, SEALED_CHUNK_BYTES = 65, CHUNK_BYTES + 16


@pytest.fixture(autouse=True)
def _key(cli, _in_scratch_folder):
    assert cli("keygen", "key").status == 0


def test_a_jpeg_is_upright_and_bare_and_its_original_comes_back(cli, write):
    exif, profile = Image.Exif(), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif.update({0x0112: 6, 0x010F: "secret"})
    write("a.jpg", np.rot90(scene((90, 20))), exif=exif, icc_profile=profile, comment="secret", quality=90)
    assert cli("deappear", "a.jpg", "--key", "key", "-o", "out.jpg").errors == []
    with Image.open("out.jpg") as image:
        assert (image.format, dict(image.getexif()), image.info["icc_profile"]) == ("JPEG", {}, profile)
        assert is_covered(np.asarray(image), 90, 20)
    assert b"secret" not in Path("out.jpg").read_bytes() + Path("out.jpg.sealed").read_bytes()
    for given in ("out.jpg", "out.jpg.sealed"):
        assert cli("reappear", given, "--key", "key", "-o", "back.jpg", "--force").errors == []
        assert Path("back.jpg").read_bytes() == Path("a.jpg").read_bytes()


@pytest.mark.parametrize("style", ["solid", "soft"])
@pytest.mark.parametrize("kind", ["png", "jpeg"])
@pytest.mark.parametrize(("channels", "top"), [((), 255), ((3,), 255), ((4,), 255), ((), 65535)])
def test_without_a_key_the_result_depends_on_no_covered_pixel(cli, write, rng, style, kind, channels, top):
    pixels = rng.integers(0, top, (40, 60, *channels), np.min_scalar_type(top))
    write("in/a.png", pixels)
    pixels[9:30, 13:43] //= 2
    write("in/b.png", pixels)
    assert cli("deappear", "in", "--no-key", "--format", kind, "--style", style, "-o", "out", *BOX).errors == []
    first, second = Path("out").iterdir()
    assert first.read_bytes() == second.read_bytes()
    assert cli("reappear", first, "--key", "key", "-o", "back").status == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "either --key"),
        (["--key", "key", "--no-key"], "either --key"),
        (["--no-key", "--scheme", "glyph"], "needs a key"),
        (["--no-key", "--format", "png"], "use .png"),
    ],
)
def test_options_that_conflict_are_named(cli, write, options, cause):
    write("a.png", scene())
    result = cli("deappear", "a.png", "-o", "out.jpg", *options, *BOX)
    assert (result.status, cause in result.errors[0]) == (2, True)


def test_an_earlier_sealed_original_is_not_overwritten(cli, write):
    write("a.png", scene())
    Path("out.jpg.sealed").write_bytes(b"earlier")
    assert "out.jpg.sealed exists" in cli("deappear", "a.png", "--key", "key", "-o", "out.jpg", *BOX).errors[0]
    assert (Path("out.jpg.sealed").read_bytes(), Path("out.jpg").exists()) == (b"earlier", False)


def test_a_cut_reordered_or_altered_original_gives_an_error_and_no_output(cli, write, rng):
    write("a.png", rng.integers(0, 256, (1100, 1000, 3), np.uint8))
    for name in ("out.jpg", "other.jpg"):
        cli("deappear", "a.png", "--key", "key", "-o", name, *BOX)
    whole, other = Path("out.jpg.sealed").read_bytes(), Path("other.jpg.sealed").read_bytes()
    head, (a, b, c, d) = (
        whole[:HEADER_BYTES],
        (whole[at : at + SEALED_CHUNK_BYTES] for at in range(HEADER_BYTES, len(whole), SEALED_CHUNK_BYTES)),
    )
    orders = [[], [a], [a, b, c], [a, c, b, d], [a, b, d], [a, b, b, c, d], [a, b, c, d, d], [a, b, c, d[:-1]]]
    orders += [[a, b, c, other[-len(d) :]], [a, b, c[:9], bytes([c[9] ^ 1]), c[10:], d]]
    for order in orders:
        Path("bad.sealed").write_bytes(head + b"".join(order))
        (line,) = cli("reappear", "bad.sealed", "--key", "key", "-o", "back/a.png").errors
        assert "bad.sealed" in line
        assert not any(Path("back").glob("*"))
    with pytest.raises(ValueError, match="the key is wrong"):
        lbpcore.reappear_file("out.jpg.sealed", lbpcore.keygen(), "back.png")
    lbpcore.reappear_file("out.jpg.sealed", "key", "back.png")
    assert Path("back.png").read_bytes() == Path("a.png").read_bytes()


def test_format_1_of_a_sealed_original_opens(cli):
    assert (
        cli("reappear", DATA / "original-format-1.jpg.sealed", "--key", DATA / "format-1.key", "-o", "back").status == 0
    )
    assert Path("back/original-format-1.pgm").read_bytes() == b"P5\n4 2\n255\nABCDEFGH"
