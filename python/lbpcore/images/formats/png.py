"""PNG. Pillow refuses large metadata, so the chunks are sorted here, and a decoder sees only those with pixels."""

import struct
import zlib

from PIL import Image

from lbpcore._arguments import Array
from lbpcore.images.colour import COLOUR_CHUNKS, MAX_PROFILE_BYTES, ColourSpace
from lbpcore.images.formats.pillow import open_with, orientation_of, pixels_of
from lbpcore.images.formats.stored import ALREADY_SEALED, SeveralPicturesError, Stored, check_size
from lbpcore.images.png_chunks import PAYLOAD, SIGNATURE, Chunk, chunk, list_chunks

_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_TEXTS_WITH_ORIENTATION = (b"Raw profile type exif", b"XML:com.adobe.xmp")


def stated_size(data: bytes) -> tuple[int, int]:
    """The width and height in the header."""
    if data[12:16] != b"IHDR" or len(data) < 26:
        raise ValueError("it has no header")
    return struct.unpack_from(">II", data, 16)


def decode(data: bytes) -> Stored:
    check_size(*stated_size(data))
    return decode_any_size(data)


def decode_any_size(data: bytes) -> Stored:
    chunks = list(list_chunks(data))
    firsts = {each.kind: each for each in reversed(chunks)}
    if b"acTL" in firsts and int.from_bytes(firsts[b"acTL"].data[:4]) > 1:
        raise SeveralPicturesError
    profile = _inflated(firsts[b"iCCP"].data.partition(b"\0")[2][1:]) if b"iCCP" in firsts else None
    space = ColourSpace(profile, {kind: firsts[kind].data for kind in COLOUR_CHUNKS if kind in firsts})
    return Stored(_pixels(chunks), _orientation(chunks), space, ALREADY_SEALED if PAYLOAD in firsts else None)


def _pixels(chunks: list[Chunk]) -> Array | Image.Image:
    bare = b"".join([SIGNATURE, *(each.whole for each in chunks if each.kind in _PIXEL_CHUNKS), chunk(b"IEND", b"")])
    depth, colour_type = bare[24:26]
    # Pillow cuts colour to 8 bits, and misses a transparent grey of fewer.
    if (depth == 16 and colour_type != 0) or (colour_type == 0 and any(each.kind == b"tRNS" for each in chunks)):
        import imagecodecs

        return imagecodecs.png_decode(bare)
    return pixels_of(open_with("Png", bare)).pixels


def _orientation(chunks: list[Chunk]) -> object:
    holder = Image.new("1", (0, 0))
    for each in chunks:
        if each.kind == b"eXIf":
            holder.info["exif"] = each.data
        elif each.kind in _TEXT_CHUNKS:
            keyword, _, rest = each.data.partition(b"\0")
            if keyword in _TEXTS_WITH_ORIENTATION and keyword.decode() not in holder.info:
                holder.info[keyword.decode()] = _text(each.kind, rest).decode("latin-1")
    return orientation_of(holder)


def _text(kind: bytes, after_keyword: bytes) -> bytes:
    if kind == b"iTXt":  # It has a flag for compression, the method, a language and a translated keyword.
        text = after_keyword[2:].split(b"\0", 2)[-1]
        return _inflated(text) if after_keyword.startswith(b"\1") else text
    return _inflated(after_keyword[1:]) if kind == b"zTXt" else after_keyword


def _inflated(data: bytes) -> bytes:
    """Nothing if it is damaged, since the picture can be shown without it."""
    try:
        result = zlib.decompressobj().decompress(data, MAX_PROFILE_BYTES + 1)
    except zlib.error:
        return b""
    if len(result) > MAX_PROFILE_BYTES:
        raise ValueError(f"its metadata is larger than the limit of {MAX_PROFILE_BYTES:,} bytes")
    return result
