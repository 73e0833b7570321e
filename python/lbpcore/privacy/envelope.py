"""The authenticated record that travels in a PNG file. docs/privacy.md gives its layout."""

import hashlib
import struct
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np

from lbpcore._arguments import Array
from lbpcore.images.formats.png import decode_any_size, stated_size
from lbpcore.images.picture import Picture
from lbpcore.images.png_chunks import BEFORE_END, PAYLOAD, SIGNATURE, chunk, find_chunks, list_chunks
from lbpcore.images.reading import failure_named
from lbpcore.privacy.boxes import Rectangle
from lbpcore.storage.cipher import Cipher, parts

Scheme: TypeAlias = Literal["sealed", "glyph"]

FORMAT_VERSION = 1
_CHUNK_BYTES = 2**20  # libpng refuses a chunk of 8 MB.
# The version, scheme, salt, nonce, key check, width, height, channels, bits, hash, and number of boxes.
_HEADER = struct.Struct(">BB32s12s16sIIBB32sI")
_BOX = struct.Struct(">4I")


@dataclass(frozen=True)
class Envelope:
    scheme: Scheme
    boxes: list[Rectangle]
    contents: bytes = field(repr=False)
    """The part that is encrypted."""
    salt: bytes


def big_endian(pixels: Array) -> Array:
    return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">"))


def _fingerprint(pixels: Array) -> tuple[int, int, int, int, bytes]:
    height, width, channels = pixels.shape
    return width, height, channels, 8 * pixels.itemsize, hashlib.sha256(big_endian(pixels).data).digest()


def attach(png: bytes, visible: Array, envelope: Envelope, key: bytes) -> bytes:
    """`png`, whose pixels are `visible`, with the envelope in it."""
    cipher, scheme = Cipher.for_new_record(key, envelope.salt), get_args(Scheme).index(envelope.scheme)
    header = _HEADER.pack(
        FORMAT_VERSION, scheme, cipher.salt, cipher.nonce, cipher.check, *_fingerprint(visible), len(envelope.boxes)
    )
    header += b"".join(_BOX.pack(*box) for box in envelope.boxes)
    record = cipher.encrypt(envelope.scheme, header, envelope.contents)
    chunks = (chunk(PAYLOAD, bytes(part)) for part in parts(record, _CHUNK_BYTES))
    return b"".join([png[:BEFORE_END], *chunks, png[BEFORE_END:]])


def has_envelope(png: bytes) -> bool:
    try:
        return any(each.kind == PAYLOAD for each in list_chunks(png))
    except ValueError:
        return False


def detach(name: str, png: bytes, key: bytes) -> tuple[Envelope, tuple[object, ...]]:
    """The authentic envelope, and the fingerprint to give `read_visible`. No pixel is decoded for it."""
    try:
        record = b"".join(find_chunks(png, PAYLOAD)) if png.startswith(SIGNATURE) else b""
    except ValueError as error:
        raise ValueError(f"{name} is damaged: {error}") from error
    if not record:
        raise ValueError(
            f"{name} has no payload of hidden faces: it is not from deappear, or an editor or a website has dropped it"
        )
    if record[0] > FORMAT_VERSION:
        raise ValueError(f"{name} has format {record[0]}, and this lbpcore reads up to {FORMAT_VERSION}; upgrade it")
    try:
        _, number, salt, nonce, check, *fingerprint, count = _HEADER.unpack_from(record)
        scheme, end = get_args(Scheme)[number], _HEADER.size + _BOX.size * count
    except (struct.error, IndexError):
        raise ValueError(f"{name} is damaged: its payload is not as it was written") from None
    contents = Cipher(key, salt, nonce, check).decrypt(name, scheme, record, end)
    boxes = [Rectangle(*box) for box in _BOX.iter_unpack(record[_HEADER.size : end])]
    return Envelope(scheme, boxes, contents, salt), tuple(fingerprint)


def read_visible(name: str, png: bytes, fingerprint: tuple[object, ...]) -> Picture:
    """The picture that the file shows, which must be the one that was written. Its authentic size needs no limit."""
    with failure_named(name):
        stored = decode_any_size(png) if stated_size(png) == fingerprint[:2] else None
        pixels = None if stored is None else stored.upright()
    if stored is None or pixels is None or _fingerprint(pixels) != fingerprint:
        raise ValueError(f"{name} was edited after its faces were hidden: its pixels are not those that were written")
    return Picture(np.require(pixels, requirements="W"), stored.space)
