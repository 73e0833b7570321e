import hashlib
import io
import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

from lbpcore import Pattern, deappear, keygen, lbp, reappear
from reference.png import chunks_of, png_of

KEY = hashlib.sha256(b"a key for tests").digest()
DATA = Path(__file__).parents[1] / "data"
BOXES = [(3, 2, 9, 7), (8, 5, 30, 4)]


def gradient(channels=3, dtype=np.uint8):
    return (np.arange(12 * 20 * channels).reshape(12, 20, channels) * 89).astype(dtype)


def payload(png):
    return b"".join(data for kind, data in chunks_of(png) if kind == b"lbPc")


def with_payload(png, record):
    *others, end = (each for each in chunks_of(png) if each[0] != b"lbPc")
    return png_of([*others, (b"lbPc", record), end])


box = st.tuples(st.integers(-4, 19), st.integers(-4, 11), st.integers(5, 30), st.integers(5, 30))


@settings(max_examples=60)
@given(st.integers(1, 4), st.sampled_from([np.uint8, np.uint16]), st.lists(box, min_size=1, max_size=4))
def test_the_output_depends_on_nothing_in_the_boxes_and_the_key_restores_all(channels, dtype, boxes):
    rng = np.random.default_rng(channels)
    first, other = rng.integers(0, np.iinfo(dtype).max + 1, (2, 12, 20, channels), dtype).squeeze()
    inside = np.zeros(first.shape, bool)
    for x, y, width, height in boxes:
        inside[max(y, 0) : y + height, max(x, 0) : x + width] = True
    pngs = [deappear(photo, KEY, boxes) for photo in (first, np.where(inside, other * 0, first))]
    assert len(pngs[0]) == len(pngs[1])
    assert with_payload(pngs[0], b"") == with_payload(pngs[1], b"")
    assert_array_equal(imagecodecs.png_decode(pngs[0])[~inside], first[~inside])
    restored = reappear(pngs[0], KEY)
    assert restored.dtype == dtype
    assert_array_equal(restored, first)


def test_the_documented_format_is_enough_to_read_a_file():
    photo = gradient(dtype=np.uint16)
    png = deappear(photo, KEY, [(3, 2, 9, 7)])
    record = payload(png)
    version, scheme, salt, nonce, _, *shape, digest, count = struct.unpack_from(">BB32s12s16sIIBB32sI", record)
    assert (version, scheme, shape, count) == (1, 0, [20, 12, 3, 16], 1)
    assert digest == hashlib.sha256(imagecodecs.png_decode(png).astype(">u2").tobytes()).digest()
    assert struct.unpack(">4I", record[108:124]) == (3, 2, 9, 7)
    secret = HKDF(SHA256(), 32, salt, b"lbpcore 1 sealed cipher").derive(KEY)
    assert AESGCM(secret).decrypt(nonce, record[124:], record[:124]) == photo[2:9, 3:12].astype(">u2").tobytes()


def test_stored_files_of_format_1_open():
    assert_array_equal(reappear(DATA / "sealed-format-1.png", DATA / "format-1.key"), gradient(4, np.uint16))
    photo, pattern = gradient(1)[..., 0], Pattern.square(2)
    assert_array_equal(
        lbp(reappear(DATA / "glyph-format-1.png", KEY)[2:9, 3:12], pattern), lbp(photo[2:9, 3:12], pattern)
    )


def test_two_sealings_share_nothing_that_comes_from_the_key():
    first, second = (payload(deappear(gradient(), KEY, BOXES)) for _ in range(2))
    for part in (slice(2, 34), slice(34, 46), slice(46, 62), slice(140, 156)):
        assert first[part] != second[part]
    assert KEY not in first


def test_a_payload_of_several_chunks_survives_other_readers(rng):
    photo = rng.integers(0, 256, (900, 1000, 3), dtype=np.uint8)
    png = deappear(photo, KEY, [(0, 0, 1000, 900)])
    assert [kind for kind, _ in chunks_of(png)].count(b"lbPc") == 3
    assert np.ptp(imagecodecs.png_decode(png)) == np.ptp(Image.open(io.BytesIO(png))) == 0
    assert_array_equal(reappear(png, KEY), photo)


def test_every_changed_byte_of_the_payload_is_refused():
    png = deappear(gradient(1), KEY, [(3, 2, 2, 2)])
    record = payload(png)
    for place in range(len(record)):
        changed = record[:place] + bytes([record[place] ^ 0x41]) + record[place + 1 :]
        for each in (changed, record[:place]):
            with pytest.raises(ValueError, match=r"damaged|key is wrong|upgrade|no payload"):
                reappear(with_payload(png, each), KEY)


def test_a_damaged_file_is_refused_or_restored_exactly(rng):
    png = deappear(gradient(), KEY, BOXES)
    for place in rng.integers(len(png), size=300):
        for damaged in (png[:place], png[:place] + bytes([png[place] ^ 1 << rng.integers(8)]) + png[place + 1 :]):
            try:
                restored = reappear(damaged, KEY)
            except ValueError:
                continue
            assert_array_equal(restored, gradient())


def test_each_cause_has_its_own_message():
    png = deappear(gradient(), KEY, BOXES)
    pixels, record = imagecodecs.png_decode(png), payload(png)
    resaved = imagecodecs.png_encode(pixels, level=9)
    assert_array_equal(reappear(with_payload(resaved, record), KEY), gradient())
    pixels[0, 0, 0] ^= 1
    cases = {
        "dropped it": resaved,
        "was edited": with_payload(imagecodecs.png_encode(pixels), record),
        "payload is not as it was written": with_payload(png, record[:-1] + bytes([record[-1] ^ 1])),
        "checksum": png[:-20] + bytes([png[-20] ^ 1]) + png[-19:],
        "cut short": png[:-30],
        "format 2.*upgrade": with_payload(png, b"\2" + record[1:]),
    }
    for cause, damaged in cases.items():
        with pytest.raises(ValueError, match=cause):
            reappear(damaged, KEY)
    with pytest.raises(ValueError, match="the key is wrong"):
        reappear(png, keygen())
    with pytest.raises(TypeError, match="pixels alone lack the payload"):
        reappear(pixels, KEY)


def test_a_sealed_file_is_not_sealed_again_which_would_lose_its_faces():
    png = deappear(gradient(), KEY, BOXES)
    for photo in (png, Image.open(io.BytesIO(png))):
        with pytest.raises(ValueError, match="already has hidden faces"):
            deappear(photo, KEY, [(0, 0, 2, 2)])


def test_the_input_is_untouched_and_fractions_are_covered_whole():
    photo = gradient().astype(">u2")[::-1]
    before = photo.copy()
    png = deappear(photo, KEY, (1.5, 1.9, 2, 1.2))
    assert_array_equal(photo, before)
    assert_array_equal(np.argwhere((imagecodecs.png_decode(png) != photo).any(axis=2))[[0, -1]], [[1, 1], [3, 3]])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"boxes": []}, "no box to cover"),
        ({"boxes": [(20, 0, 5, 5)]}, "outside a photo 20 wide and 12 high"),
        ({"boxes": [(0, 0, 0, 5)]}, "positive size"),
        ({"boxes": [(0, np.nan, 5, 5)]}, "positive size"),
        ({"boxes": [(0, 0, 5)]}, "must each be"),
        ({"boxes": np.ones((10_001, 4))}, "the limit is 10,000"),
        ({"boxes": None}, "no face was found"),
        ({"scheme": "blur"}, "must be one of"),
        ({"radius": 2}, "belong to the glyph scheme"),
        ({"photo": np.zeros((9, 9))}, "float64 pixels"),
        ({"photo": np.zeros((9, 9, 9), np.uint8)}, "must be one grey or RGB image"),
        ({"key": b"a password of thirty-two letters"}, "a password will not do"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        deappear(**{"photo": gradient(), "key": KEY, "boxes": BOXES} | arguments)
