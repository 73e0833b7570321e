"""A whole file under a key, in authenticated chunks. docs/privacy.md gives its layout.

It is the STREAM construction of Hoang, Reyhanitabar, Rogaway and Vizár: each chunk's nonce has its place, and whether
it is the last, so none can be dropped, repeated or moved.
"""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from lbpcore._runtime import require_memory
from lbpcore.storage.files import FilePath, check_regular

Kind: TypeAlias = Literal["file", "original"]
"""A gallery, a model or a file of features; or the original of a photo or a video."""

CHUNK_BYTES = 2**20
SEALED = ".sealed"
"""What is added to a shared copy's name for that of its sealed original."""

_MAGIC = b"LBPSEAL\n"
_FORMAT = 1
_HEADER = struct.Struct(">8sBB32s7s16s")  # The magic, format, kind, salt, start of each nonce, and key check.
_NONCE_END = struct.Struct(">I?")
_TAG_BYTES = 16
_NAMES = {"file": "a gallery, a model or features", "original": "the original of a photo or a video"}


def is_sealed(path: FilePath) -> bool:
    check_regular(path)
    with Path(path).open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def sealed_chunks(parts: Iterable[bytes], key: bytes, kind: Kind = "file") -> Iterator[bytes]:
    """The file's header and then its chunks, for contents that come in parts of any size."""
    from lbpcore.storage.cipher import Cipher, new_salt  # Most files are not sealed, and it is slow to import.

    cipher = Cipher.for_new_record(key, new_salt())
    start = cipher.nonce[: -_NONCE_END.size]
    yield (header := _HEADER.pack(_MAGIC, _FORMAT, get_args(Kind).index(kind), cipher.salt, start, cipher.check))
    for nonce_end, chunk in _numbered(_in_chunks(parts)):
        yield replace(cipher, nonce=start + nonce_end).encrypt(kind, header, chunk)[len(header) :]


def unsealed_chunks(path: FilePath, key: bytes, kind: Kind = "file") -> Iterator[bytes]:
    """At least one. Each is authentic, but only the end shows that none is missing."""
    from lbpcore.storage.cipher import Cipher

    if not is_sealed(path):
        raise ValueError(f"{path} is damaged, or is not a sealed file")
    with Path(path).open("rb") as file:
        if len(header := file.read(_HEADER.size)) < _HEADER.size:
            raise ValueError(f"{path} is damaged: it ends too soon")
        _, version, number, salt, start, check = _HEADER.unpack(header)
        if version > _FORMAT:
            raise ValueError(f"{path} has format {version}, and this lbpcore reads up to {_FORMAT}; upgrade it")
        if number != get_args(Kind).index(kind):
            raise ValueError(f"{path} is sealed, but does not hold {_NAMES[kind]}")
        read = partial(file.read, CHUNK_BYTES + _TAG_BYTES)
        for nonce_end, chunk in _numbered(chain([read()], iter(read, b""))):
            yield Cipher(key, salt, start + nonce_end, check).decrypt(str(path), kind, header + chunk, len(header))


def read_sealed(path: FilePath, key: bytes | None) -> bytes:
    if key is None:
        raise ValueError(f"{path} is sealed; give its key, as --key or `key`")
    require_memory(2 * Path(path).stat().st_size, f"opening {path}")
    return b"".join(unsealed_chunks(path, key))


def _in_chunks(parts: Iterable[bytes]) -> Iterator[bytes]:
    """All are full but the last, which may be empty."""
    waiting = bytearray()
    for part in parts:
        waiting += part
        while len(waiting) >= CHUNK_BYTES:
            yield bytes(waiting[:CHUNK_BYTES])
            del waiting[:CHUNK_BYTES]
    yield bytes(waiting)


def _numbered(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    for place, (chunk, following) in enumerate(pairwise(chain(chunks, [None]))):
        assert chunk is not None
        yield _NONCE_END.pack(place, following is None), chunk
