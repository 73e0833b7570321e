"""The authenticated record that travels in a PNG file. docs/privacy.md gives its layout."""

import hashlib
import secrets
import struct
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from lbpcore._arguments import Array
from lbpcore.images.png_chunks import BEFORE_END, SIGNATURE, chunk, find_chunks
from lbpcore.privacy.boxes import MAX_BOXES, Rectangle
from lbpcore.privacy.keys import derive

Scheme: TypeAlias = Literal["sealed", "glyph"]

FORMAT_VERSION = 1
CHUNK = b"lbPc"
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


def new_salt() -> bytes:
    return secrets.token_bytes(32)


def big_endian(pixels: Array) -> Array:
    return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">"))


def _fingerprint(pixels: Array) -> tuple[int, int, int, int, bytes]:
    height, width, channels = pixels.shape
    return width, height, channels, 8 * pixels.itemsize, hashlib.sha256(big_endian(pixels).data).digest()


def _key_check(key: bytes, salt: bytes) -> bytes:
    """It tells a wrong key from damage. Being salted, it does not show which files share a key."""
    return derive(key, "key check", salt, 16)


def attach(png: bytes, visible: Array, envelope: Envelope, key: bytes) -> bytes:
    """`png`, whose pixels are `visible`, with the envelope in it."""
    salt, nonce, scheme = envelope.salt, secrets.token_bytes(12), get_args(Scheme).index(envelope.scheme)
    header = _HEADER.pack(
        FORMAT_VERSION, scheme, salt, nonce, _key_check(key, salt), *_fingerprint(visible), len(envelope.boxes)
    )
    header += b"".join(_BOX.pack(*box) for box in envelope.boxes)
    record = header + AESGCM(derive(key, f"{envelope.scheme} cipher", salt)).encrypt(nonce, envelope.contents, header)
    chunks = (chunk(CHUNK, record[first : first + _CHUNK_BYTES]) for first in range(0, len(record), _CHUNK_BYTES))
    return b"".join([png[:BEFORE_END], *chunks, png[BEFORE_END:]])


def has_envelope(data: bytes) -> bool:
    try:
        return data.startswith(SIGNATURE) and any(find_chunks(data, CHUNK))
    except ValueError:
        return CHUNK in data


def detach(name: str, png: bytes, key: bytes) -> tuple[Envelope, tuple[object, ...]]:
    """The authentic envelope, and the fingerprint to give `check_visible`. No pixel is decoded for it."""
    try:
        record = b"".join(find_chunks(png, CHUNK)) if png.startswith(SIGNATURE) else b""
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
        scheme, end = get_args(Scheme)[number], _HEADER.size + _BOX.size * min(count, MAX_BOXES)
        contents = AESGCM(derive(key, f"{scheme} cipher", salt)).decrypt(nonce, record[end:], record[:end])
    except (struct.error, IndexError, InvalidTag) as error:
        if isinstance(error, InvalidTag) and not secrets.compare_digest(check, _key_check(key, salt)):
            raise ValueError(f"the key is wrong for {name}") from None
        raise ValueError(f"{name} is damaged: its payload is not as it was written") from None
    boxes = [Rectangle(*box) for box in _BOX.iter_unpack(record[_HEADER.size : end])]
    return Envelope(scheme, boxes, contents, salt), tuple(fingerprint)


def check_visible(name: str, visible: Array, fingerprint: tuple[object, ...]) -> None:
    if _fingerprint(visible) != fingerprint:
        raise ValueError(f"{name} was edited after its faces were hidden: its pixels are not those that were written")
