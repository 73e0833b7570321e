"""Listing and adding the chunks of a PNG file."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

SIGNATURE = b"\x89PNG\r\n\x1a\n"
AFTER_HEADER = 33
BEFORE_END = -12
"""Offsets in a file at which chunks can go."""

PAYLOAD = b"lbPc"
"""The private chunk in which a photo's hidden faces travel."""


class Chunk(NamedTuple):
    kind: bytes
    whole: memoryview
    """With its length, kind and checksum."""

    @property
    def data(self) -> bytes:
        return bytes(self.whole[8:-4])

    @property
    def intact(self) -> bool:
        return zlib.crc32(self.whole[4:-4]) == int.from_bytes(self.whole[-4:])


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))


def list_chunks(png: bytes) -> Iterator[Chunk]:
    """Each chunk before the last, or before the file's end. One that is cut short or has no name is a ValueError."""
    start, view = len(SIGNATURE), memoryview(png)
    while start < len(png) and (kind := png[start + 4 : start + 8]) != b"IEND":
        end = start + 12 + int.from_bytes(png[start : start + 4])
        if end > len(png):
            raise ValueError("the file is cut short")
        if not kind.isalpha():
            raise ValueError("a chunk has no name")
        yield Chunk(kind, view[start:end])
        start = end


def find_chunks(png: bytes, kind: bytes) -> Iterator[bytes]:
    """The data of each chunk of this kind. A wrong checksum is a ValueError."""
    for each in list_chunks(png):
        if each.kind == kind:
            if not each.intact:
                raise ValueError("a checksum does not match")
            yield each.data
