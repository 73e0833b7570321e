"""PNG chunks, from the specification."""

import struct
import zlib


def chunks_of(png):
    place = 8
    while place < len(png):
        length, kind = struct.unpack_from(">I4s", png, place)
        yield kind, bytes(png[place + 8 : place + 8 + length])
        place += length + 12


def png_of(chunks):
    packed = (
        struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data)) for kind, data in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(packed)
