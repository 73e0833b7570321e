"""What `deappear` writes, `reappear` opens."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

from lbpcore import deappear, keygen, reappear
from lbpcore.images.reading import read_picture
from reference.formats import WRITERS, pillow_file, tiff_file
from reference.png import chunks_of, png_of

KEY, BOX = keygen(), (0, 0, 5, 3)
DATA = Path(__file__).parents[1] / "data"
COLOUR_CHUNKS = {
    b"gAMA": struct.pack(">I", 55555),
    b"cHRM": struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000),
    b"cICP": bytes([9, 18, 0, 1]),
}


def noise(shape, dtype):
    pixels = np.random.default_rng(0).integers(0, np.iinfo(dtype).max + 1, shape, dtype)
    return pixels[..., 0] if shape[2] == 1 else pixels


def profile_of(size, channels):
    return (size.to_bytes(4) + bytes(12) + (b"RGB " if channels > 2 else b"GRAY")).ljust(size, b"\7")


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(st.data())
def test_every_format_depth_and_number_of_channels_comes_back(name, data):
    writer = WRITERS[name]
    shape = data.draw(st.tuples(st.integers(8, 70), st.integers(8, 70), st.sampled_from(writer.channels)))
    photo = noise(shape, data.draw(st.sampled_from([np.uint8, np.uint16][: 1 + writer.deep])))
    assert_array_equal(reappear(deappear(writer.write(photo), KEY, BOX), KEY), photo, strict=True)


@settings(max_examples=60)
@given(
    st.tuples(st.sampled_from([1, 2, 33]), st.sampled_from([1, 5, 70_000]), st.integers(1, 4)),
    st.sampled_from([np.uint8, np.uint16]),
    st.sampled_from([0, 200, 1_200_000, 9_000_000]),
    st.sampled_from(["sealed", "glyph"]),
)
def test_any_size_comes_back_with_a_profile_of_any_size(shape, dtype, size, scheme):
    photo, profile = (
        noise((1 if shape[1] > 99 else shape[0], *shape[1:]), dtype),
        profile_of(size, shape[2]) if size else None,
    )
    png = deappear(tiff_file(photo, iccprofile=profile), KEY, BOX, scheme)
    assert read_picture(png).space.profile == profile
    outside = slice(0 if scheme == "sealed" else 5, None)
    assert_array_equal(reappear(png, KEY)[:, outside], photo[:, outside], strict=True)


@settings(max_examples=20)
@given(st.sets(st.sampled_from(sorted(COLOUR_CHUNKS))), st.sampled_from([np.uint8, np.uint16]))
def test_a_pngs_gamma_and_chromaticity_are_kept(kinds, dtype):
    header, *rest = chunks_of(WRITERS["png"].write(noise((9, 9, 3), dtype)))
    own = {kind: COLOUR_CHUNKS[kind] for kind in kinds}
    png = png_of([header, *own.items(), (b"tEXt", b"Author\0Someone"), *rest])
    for photo, kept in ((png, own), (Image.open(io.BytesIO(png)).copy(), own.keys() - {b"cICP"})):
        written = {kind: data for kind, data in chunks_of(deappear(photo, KEY, BOX)) if kind[:1].islower()}
        assert written == {kind: own[kind] for kind in kept} | {b"lbPc": written[b"lbPc"]}


def test_two_hundred_megapixels_come_back():
    photo = np.zeros((12240, 16320), np.uint8)
    photo[-1, -1] = photo[0, 0] = 9
    assert np.array_equal(reappear(deappear(photo, KEY, BOX), KEY), photo)


def test_a_sealed_file_opens_whatever_the_limit_on_pixels(monkeypatch):
    png = deappear(photo := noise((9, 9, 3), np.uint8), KEY, BOX)
    monkeypatch.setattr("lbpcore.images.formats.stored.MAX_PIXELS", 10)
    assert_array_equal(reappear(png, KEY), photo)


def test_a_stored_file_of_format_1_with_a_large_profile_opens():
    photo = reappear(DATA / "sealed-large-profile-format-1.png", DATA / "format-1.key")
    assert_array_equal(photo, (np.arange(720).reshape(12, 20, 3) * 89).astype(np.uint8))


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (np.broadcast_to(np.uint8(0), (20_001, 20_000)), "limit of 400,000,000 pixels"),
        (np.zeros((1, 1_000_001), np.uint8), "the limit is 1,000,000"),
        (tiff_file(np.zeros((9, 9), np.int16)), "int16 pixels"),
        (tiff_file(noise((9, 9, 4), np.uint8), extrasamples=["unspecified"]), "beyond its colour and alpha"),
        (
            Image.open(
                io.BytesIO(
                    pillow_file(
                        Image.new("L", (9, 9)), "GIF", save_all=True, append_images=[Image.new("L", (9, 9), 99)]
                    )
                )
            ),
            "several frames",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_could_not_come_back_is_refused(photo, cause):
    with pytest.raises(ValueError, match=cause):
        deappear(photo, KEY, BOX)


def test_a_result_too_large_to_read_is_not_written(monkeypatch):
    monkeypatch.setattr("lbpcore.privacy.hiding.MAX_FILE_BYTES", 200)
    with pytest.raises(ValueError, match="larger than the limit of 200 bytes"):
        deappear(noise((9, 9, 3), np.uint8), KEY, BOX)
