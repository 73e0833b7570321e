"""Finding and adding the chunks of a PNG file."""

import struct
import zlib
from collections.abc import Iterator

SIGNATURE = b"\x89PNG\r\n\x1a\n"
AFTER_HEADER = 33
BEFORE_END = -12
"""Places in a file at which chunks can go."""


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))


def find_chunks(png: bytes, kind: bytes) -> Iterator[bytes]:
    """The data of each chunk of this kind. A wrong checksum, or a file that stops short, is a ValueError."""
    place = len(SIGNATURE)
    while png[place + 4 : place + 8] != b"IEND":
        end = place + 12 + int.from_bytes(png[place : place + 4])
        if end > len(png):
            raise ValueError("the file is cut short")
        if not png[place + 4 : place + 8].isalpha():
            raise ValueError("a chunk has no name")
        if png[place + 4 : place + 8] == kind:
            if chunk(kind, data := png[place + 8 : end - 4]) != png[place:end]:
                raise ValueError("a checksum does not match")
            yield data
        place = end
