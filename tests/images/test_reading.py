import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence

from lbpcore.experiments.demo import portrait
from lbpcore.images.reading import read_grey, read_grey_bytes, read_picture
from lbpcore.images.resizing import fit_square
from reference.images import STORED


@pytest.fixture
def grey(faces):
    return faces[0, :, :20]


@pytest.fixture
def deep(rng):
    return rng.integers(0, 65536, (12, 20), dtype=np.uint16)


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_upright(orientation, suffix, grey, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(STORED[orientation](grey).copy()).save(tmp_path / f"a.{suffix}", exif=exif, lossless=True)
    assert_array_equal(read_grey(tmp_path / f"a.{suffix}"), grey)


@pytest.mark.parametrize("orientation", STORED)
def test_deep_colour_comes_upright(orientation, deep, tmp_path):
    stored = STORED[orientation](np.dstack([deep] * 3))
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", extratags=[(0x0112, "H", 1, orientation)])
    assert_array_equal(read_grey(tmp_path / "a.tif"), deep)


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("L", "a.pgm"),
        ("P", "a.gif"),
        ("P", "é a.PNG"),
        ("LA", "a.png"),
        ("RGBA", "a.png"),
        ("CMYK", "a.tif"),
        ("RGB", "a.bmp"),
    ],
)
def test_every_mode_gives_its_grey(mode, name, grey, tmp_path):
    Image.fromarray(grey).convert(mode).save(tmp_path / name)
    assert_array_equal(read_grey(tmp_path / name), grey)


@pytest.mark.parametrize(
    ("channels", "name"),
    [(1, "a.png"), (1, "a.tif"), (1, "a.pgm"), (2, "a.png"), (3, "a.png"), (4, "a.png"), (3, "a.tif"), (3, "a.ppm")],
)
def test_sixteen_bits_are_kept(channels, name, deep, tmp_path):
    pixels = np.dstack([deep] * channels).squeeze()
    if name.endswith("m"):
        (tmp_path / name).write_bytes(b"P%d 20 12 65535\n" % (5 + channels // 3) + pixels.astype(">u2").tobytes())
    else:
        imagecodecs.imwrite(tmp_path / name, pixels)
    result = read_grey(tmp_path / name)
    assert result.dtype == np.uint16
    assert_array_equal(result, deep)


def test_planar_deep_colour_is_read(deep, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.stack([deep] * 3), photometric="rgb", planarconfig="separate")
    assert_array_equal(read_grey(tmp_path / "a.tif"), deep)


def test_several_pages_are_refused(grey, tmp_path):
    Image.fromarray(grey).save(tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(~grey)])
    with pytest.raises(ValueError, match=r"a\.tif.*several"):
        read_grey(tmp_path / "a.tif")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_fitting_averages_the_central_square(dtype):
    image = np.full((4, 8), 99, dtype)
    image[:, 2:6] = np.kron([[10, 20], [30, 40]], [[0, 2], [0, 2]])
    fitted = fit_square(image, 2)
    assert fitted.dtype == dtype
    assert_array_equal(fitted, [[10, 20], [30, 40]])


@pytest.mark.parametrize(
    ("stored", "photometric", "expected"),
    [
        (np.uint16([0, 9, 65535]), "miniswhite", [65535, 65526, 0]),
        (np.uint8([0, 9, 255]), "miniswhite", [255, 246, 0]),
        (np.uint32([0, 2**31 + 5, 10]), "minisblack", [0, 2**31 + 5, 10]),
        (np.int8([-100, 0, 100]), "minisblack", [-100, 0, 100]),
        (np.int16([-900, 0, 900]), "minisblack", [-900, 0, 900]),
    ],
)
def test_a_tiffs_sign_and_polarity_are_kept(stored, photometric, expected, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", stored[None], photometric=photometric)
    assert read_grey(tmp_path / "a.tif").tolist() == [expected]


def test_an_opened_image_keeps_its_depth_and_stays_usable(deep):
    image = Image.open(io.BytesIO(imagecodecs.png_encode(np.dstack([deep] * 3))))
    assert_array_equal(read_grey(image), deep)
    assert_array_equal(np.asarray(image)[..., 0], deep >> 8)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "TIFF"])
def test_an_image_of_several_frames_gives_the_one_that_it_is_at(kind, grey):
    Image.fromarray(grey).save(file := io.BytesIO(), kind, save_all=True, append_images=[Image.fromarray(~grey)])
    for frame, expected in zip(ImageSequence.Iterator(Image.open(file)), (grey, ~grey), strict=True):
        assert_array_equal(read_grey(frame), expected)
        assert "several frames" in read_picture(frame).loss


@pytest.mark.parametrize(
    ("dtype", "white", "outlier"),
    [("u2", 1023, 65535), ("u2", 4095, 40000), ("i2", 1023, -2000), ("f4", 1, 2.5), ("f8", 1, -0.3), ("f4", 255, 1e6)],
)
def test_hot_pixels_do_not_set_the_white_level(dtype, white, outlier):
    photo = (portrait() * (white / 255) + 0.5 * (dtype[0] != "f")).astype(dtype)
    photo[7, 9] = photo[300:302, 300:302] = photo[:, 401] = outlier
    assert_array_equal(read_grey_bytes(photo)[20:290, :400], portrait()[20:290, :400])


def test_a_small_bright_face_in_the_dark_is_no_outlier():
    photo = np.full((600, 600), 200, np.uint16)
    photo[100:112, 100:112] = 257 * 150
    assert read_grey_bytes(photo)[105, 105] == 150


def test_a_highlight_among_floats_is_clipped():
    photo = portrait() / 255
    photo[:30, :30] = 40
    assert_array_equal(read_grey_bytes(photo)[30:], portrait()[30:])
