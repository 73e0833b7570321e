"""What each format can hold is kept exactly, or refused with the true reason."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, features

from lbpcore.experiments.demo import portrait
from lbpcore.images.reading import read_grey, read_picture
from reference.formats import WRITERS, heic_file, jpeg2000_file, netpbm_file, pillow_file, tiff_file
from reference.images import STORED
from reference.png import chunks_of, png_of

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SRGB_CHROMATICITIES = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
RGB = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
needs_pillows_avif = pytest.mark.skipif("avif" not in features.get_supported_modules(), reason="Pillow writes the file")


def pixels(data):
    return read_picture(data).array


def exif_with(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()


def with_chunks(png, *added):
    header, *rest = chunks_of(png)
    return png_of([header, *added, *rest])


@pytest.mark.parametrize(
    ("bits", "write"),
    [
        (10, lambda levels: imagecodecs.avif_encode(levels, level=100, bitspersample=10)),
        (12, lambda levels: imagecodecs.avif_encode(levels, level=100, bitspersample=12)),
        (10, lambda levels: heic_file(levels << 6)),
        (12, lambda levels: jpeg2000_file(levels, bitspersample=12)),
        (10, lambda levels: imagecodecs.jpegxl_encode(levels, lossless=True, bitspersample=10)),
        (10, lambda levels: netpbm_file(levels, 1023)),
    ],
)
def test_other_depths_fill_sixteen_bits_and_keep_every_level(bits, write, rng):
    levels = rng.integers(0, 2**bits, (24, 40, 3), np.uint16)
    levels[0, 0] = 2**bits - 1
    assert_array_equal(pixels(write(levels)), np.rint(levels * (65535 / (2**bits - 1))).astype(np.uint16), strict=True)


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "u4", "f2", "f4", "f8"])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_tiff_keeps_its_signs_and_floats(dtype, channels):
    stored = (RGB[..., :channels].squeeze() / 2 - 50 * (dtype != "u4")).astype(dtype)
    assert_array_equal(pixels(tiff_file(stored)), stored, strict=True)
    assert read_grey(tiff_file(stored)).dtype == dtype


def test_signed_jpeg_2000_keeps_its_sign():
    stored = RGB[..., 0].astype(np.int16) * 9 - 1000
    assert_array_equal(pixels(jpeg2000_file(stored)), stored, strict=True)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_premultiplied_colour_is_divided_by_alpha(dtype):
    scale = np.iinfo(dtype).max // 255
    stored = np.array([[[40, 20, 10, 51], [0, 0, 0, 0]]], dtype) * scale
    assert (pixels(tiff_file(stored, extrasamples=["assocalpha"])) / scale).tolist() == [[[200, 100, 50, 51], [0] * 4]]


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_cmyk_and_lab_become_rgb(scale):
    inks = np.uint8([[[255, 0, 0, 0], [0, 0, 0, 255], [0, 51, 102, 51]]]) * scale
    assert (pixels(tiff_file(inks, photometric="separated")) / scale).round().tolist() == [
        [[0, 255, 255], [0, 0, 0], [204, 163, 122]]
    ]
    # White, and sRGB's red and blue under D50.
    step = 256 ** (scale.itemsize - 1)
    lab = np.array([[[100, 0, 0], [54.3, 80.8, 69.9], [29.6, 68.3, -112]]]) * [2.55 * scale, step, step]
    stored = np.rint(lab).astype(np.int64).astype(scale.dtype)
    assert_allclose(
        pixels(tiff_file(stored, photometric="cielab")) / scale, [[[255] * 3, [255, 0, 0], [0, 0, 255]]], atol=9
    )


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("1", {"compression": "group4"}),
        ("1", {"compression": "group3"}),
        ("1", {}),
        ("P", {"compression": "packbits"}),
        ("YCbCr", {"compression": "tiff_lzw"}),
        ("YCbCr", {"compression": "jpeg"}),
        ("RGB", {"compression": "jpeg"}),
        ("CMYK", {"compression": "tiff_adobe_deflate"}),
    ],
)
def test_a_tiff_from_libtiff_is_what_libtiff_reads(mode, options):
    data = pillow_file(Image.fromarray(RGB).convert(mode), "TIFF", **options)
    assert_array_equal(pixels(data), Image.open(io.BytesIO(data)).convert("L" if mode == "1" else "RGB"))


def test_a_tiffs_palette_keeps_its_sixteen_bits(rng):
    palette = rng.integers(0, 65536, (3, 256), np.uint16)
    assert_array_equal(pixels(tiff_file(RGB[..., 0], photometric="palette", colormap=palette)), palette.T[RGB[..., 0]])


@pytest.mark.parametrize("layout", ["after", "before", "as its parent"])
def test_a_tiffs_thumbnail_is_passed_over(layout):
    pages = [(RGB, {}), (RGB[::4, ::4], {"subfiletype": 1, "subifds": int(layout == "as its parent")})]
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        for page, options in pages if layout == "after" else pages[::-1]:
            writer.write(page, metadata=None, **options)
    assert_array_equal(pixels(file.getvalue()), RGB)
    assert_array_equal(pixels(Image.open(file)), RGB)


@pytest.mark.parametrize("marked", ["DNG", "mosaic"])
def test_a_raw_file_is_never_taken_for_its_preview(marked):
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        tags = [(50706, 1, 4, (1, 4, 0, 0), True)] * (marked == "DNG")
        writer.write(RGB, subfiletype=1, subifds=1, metadata=None, extratags=tags)
        writer.write(np.zeros((64, 64), np.uint16), photometric=1 if tags else 32803, metadata=None)
    for photo in (file.getvalue(), Image.open(file)):
        with pytest.raises(ValueError, match="raw file"):
            read_picture(photo)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.nef", tiff_file(RGB), "raw file"),
        ("a.jpg", b"FUJIFILMCCD-RAW " + bytes(99), "raw file"),
        ("a.tif", b"II*\0\x10\0\0\0CR\2\0" + bytes(99), "raw file"),
        ("a", b"\0\0\0\x18ftypcrx " + bytes(99), "raw file"),
        ("a.heic", b"\0\0\0\x18ftypmp42" + bytes(99), "video"),
        ("a.tif", tiff_file(np.zeros((9, 9, 5), np.uint8), photometric="minisblack"), "5 channels"),
        ("a.tif", tiff_file(np.zeros((9, 9), np.complex64)), "not real numbers"),
        ("a.sgi", pillow_file(RGB, "SGI", bpc=2), "SGI file of 16 bits"),
        ("a.jxl", bytes(imagecodecs.jpegxl_encode(np.stack([RGB] * 2))), "several frames"),
        ("a.avif", bytes(imagecodecs.avif_encode(np.stack([RGB] * 2))), "several frames"),
        ("a.pnm", netpbm_file(RGB * np.uint16(2)) * 2, "several frames"),
        ("a.png", b"", "not an image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_refused_with_its_reason(name, data, cause, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=f"{name} .*{cause}"):
        read_picture(tmp_path / name)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_cut_short_is_refused(name):
    whole = WRITERS[name].write(RGB)
    for share in (0.1, 0.6, 0.9):
        with pytest.raises(ValueError, match=r"the photo (cannot be read|is not an image)"):
            read_picture(whole[: int(share * len(whole))])


@pytest.mark.parametrize("name", WRITERS)
def test_a_picture_past_the_limit_is_refused(name, monkeypatch):
    monkeypatch.setattr("lbpcore.images.formats.stored.MAX_PIXELS", 24 * 40 - 1)
    for photo in (WRITERS[name].write(RGB), RGB):
        with pytest.raises(ValueError, match="40 by 24 exceeds the limit of 959 pixels"):
            read_picture(photo)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM"])
def test_pillows_own_limit_neither_applies_nor_changes(kind, monkeypatch):
    data = pillow_file(RGB, kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert pixels(data).shape == RGB.shape
    assert Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_and_nothing_else(progressive):
    whole = pillow_file(portrait()[:200, :300], "JPEG", quality=92, progressive=progressive)
    for missing in (1, 2):
        assert_array_equal(pixels(whole[:-missing]), pixels(whole))
    for missing in range(12, len(whole), 197):
        with pytest.raises(ValueError, match="cannot be read"):
            read_picture(whole[:-missing])


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(
    "write",
    [
        lambda stored, exif: heic_file(stored, exif=exif),
        lambda stored, exif: with_chunks(imagecodecs.png_encode(stored * np.uint16(257)), (b"eXIf", exif[6:])),
    ],
    ids=["heic", "deep png"],
)
def test_more_formats_come_upright(write, orientation):
    found = pixels(write(STORED[orientation](RGB).copy(), exif_with(orientation)))
    assert_array_equal(found // (np.iinfo(found.dtype).max // 255), RGB)


@needs_pillows_avif
@pytest.mark.parametrize("orientation", STORED)
def test_avif_comes_upright_with_its_profile(orientation):
    upright = np.dstack([portrait()[:64, :96]] * 3)
    data = pillow_file(
        STORED[orientation](upright).copy(), "AVIF", quality=100, exif=exif_with(orientation), icc_profile=PROFILE
    )
    for photo in (data, Image.open(io.BytesIO(data))):
        picture = read_picture(photo)
        assert_allclose(picture.array.astype(int), upright, atol=2)
        assert picture.space.profile == PROFILE


def test_a_jpeg_in_jpeg_xl_is_that_jpeg():
    jpeg = pillow_file(RGB, "JPEG", exif=exif_with(6), icc_profile=PROFILE)
    picture = read_picture(imagecodecs.jpegxl_encode_jpeg(jpeg))
    assert_array_equal(picture.array, pixels(jpeg))
    assert (picture.array.shape, picture.space.profile) == ((40, 24, 3), PROFILE)


@pytest.mark.parametrize(
    ("tags", "shape"),
    [
        (b"II*\0" + struct.pack("<IHHHIIHHI4sI", 8, 2, 274, 3, 1, 6, 282, 2, 3, b"72", 0), (40, 24, 3)),
        (b"II*\0" + struct.pack("<IHHHIII", 8, 1, 274, 4, 1, 8, 0), (40, 24, 3)),
        (b"II*\0" + struct.pack("<IHHHIII", 8, 1, 274, 3, 1, 99, 0), (24, 40, 3)),
        (b"no tags at all", (24, 40, 3)),
    ],
)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_odd_exif_does_not_stop_a_photo(kind, tags, shape):
    assert pixels(pillow_file(RGB, kind, exif=b"Exif\0\0" + tags)).shape == shape


def test_large_metadata_in_a_png_is_no_obstacle():
    xmp = b'<x tiff:Orientation="6"/>'.ljust(3_000_000)
    texts = [
        (b"zTXt", b"Comment\0\0" + zlib.compress(bytes(70_000_000))),
        (b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(xmp)),
    ]
    assert_array_equal(pixels(with_chunks(pillow_file(STORED[6](RGB).copy(), "PNG"), *texts)), RGB)


def test_a_transparent_grey_of_two_bits_becomes_alpha():
    header = struct.pack(">IIBBBBB", 4, 1, 2, 0, 0, 0, 0)
    png = png_of([(b"IHDR", header), (b"tRNS", b"\0\1"), (b"IDAT", zlib.compress(b"\0\x1b")), (b"IEND", b"")])
    assert pixels(png).tolist() == [[[0, 255], [85, 0], [170, 255], [255, 255]]]


def jpeg2000_with_profile(stored):
    data = jpeg2000_file(stored, codecformat="jp2")
    header, colour = data.index(b"jp2h") - 4, data.index(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(PROFILE), b"colr", 2, 0, 0) + PROFILE
    size = int.from_bytes(data[header : header + 4]) + len(box) - 15
    return data[:header] + size.to_bytes(4) + data[header + 4 : colour] + box + data[colour + 15 :]


def bmp_with_profile(stored):
    plain = pillow_file(stored, "BMP")
    more = bytes(16) + b"DEBM" + bytes(52) + struct.pack("<3I", len(plain) + 70, len(PROFILE), 0)
    return plain[:10] + struct.pack("<II", 138, 124) + plain[18:54] + more + plain[54:] + PROFILE


@pytest.mark.parametrize(
    "write",
    [
        lambda stored: pillow_file(stored, "PNG", icc_profile=PROFILE),
        lambda stored: pillow_file(stored, "WEBP", lossless=True, icc_profile=PROFILE),
        lambda stored: tiff_file(stored, iccprofile=PROFILE),
        lambda stored: heic_file(stored, icc_profile=PROFILE),
        jpeg2000_with_profile,
        bmp_with_profile,
    ],
)
def test_a_profile_is_kept_and_not_applied(write):
    picture = read_picture(write(RGB))
    assert_array_equal(picture.array, RGB)
    assert picture.space.profile == PROFILE


@pytest.mark.parametrize(
    "write",
    [
        lambda: heic_file(RGB, color_primaries=9, transfer_characteristics=16),
        lambda: imagecodecs.avif_encode(RGB, primaries=9, transfer=16),
    ],
)
def test_a_high_dynamic_range_keeps_its_code_points(write):
    assert read_picture(write()).space.chunks == {b"cICP": bytes([9, 16, 0, 1])}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("4104fc00e4d1230e0700000080", {b"cICP": bytes([9, 16, 0, 1])}),
        ("41f00390c98d", {b"cICP": bytes([12, 13, 0, 1])}),
        ("41f0035081969822", {b"gAMA": struct.pack(">I", 50000), b"cHRM": SRGB_CHROMATICITIES}),
    ],
)
def test_jpeg_xl_keeps_its_colour_space(header, expected):
    """Each is a red square from libjxl's cjxl: in Rec. 2100 PQ, in Display P3, and with a gamma of 2."""
    frame = "080201006c004b188b15428a04305e200280fdffefff0f330d0000000000000000"
    picture = read_picture(bytes.fromhex(f"ff0a{header}{frame}"))
    assert (picture.array[0, 0].tolist(), picture.space.chunks) == ([65535, 0, 0], expected)
