"""JPEG 2000, through imagecodecs."""

import struct

import imagecodecs
import numpy as np

from lbpcore.images.colour import ColourSpace, full_range, profile_space, rgb_from_cmyk, straight_alpha
from lbpcore.images.formats.boxes import find_box, list_boxes
from lbpcore.images.formats.stored import Stored, check_size

_CMYK, _SRGB, _GREY, _SYCC = 12, 16, 17, 18
_PREMULTIPLIED = 2


def decode(data: bytes) -> Stored:
    file, bare = bytearray(data), data.startswith(b"\xff")
    header = {} if bare else dict(reversed(list(list_boxes(find_box(memoryview(file), b"jp2h")))))
    stream = memoryview(file) if bare else find_box(data, b"jp2c")
    right, bottom, left, top, count, depth = struct.unpack_from(">4I16xHB", stream, 8)
    check_size(right - left, bottom - top)
    if count > 5:
        raise ValueError(f"its {count} channels are not grey or colour with alpha")
    profile, space = None, None
    if colour := header.get(b"colr"):
        if colour[0] == 1:
            space = int.from_bytes(colour[3:7])
        else:  # The decoder would apply a profile, and round every sample. So it is told that there is none.
            profile = bytes(colour[3:])
            colour[:7] = struct.pack(">B2xI", 1, _GREY if count < 3 and b"pclr" not in header else _SRGB)
    if space not in (None, 0, _CMYK, _SRGB, _GREY, _SYCC):
        raise ValueError(f"its colour space, number {space} of JPEG 2000's, is not supported")
    bits = (header[b"pclr"][3] if b"pclr" in header else depth) % 128 + 1
    pixels = full_range(np.atleast_3d(imagecodecs.jpeg2k_decode(file)), 2**bits - 1)
    if space == _CMYK or profile_space(profile) == b"CMYK":
        pixels = np.dstack([rgb_from_cmyk(pixels[..., :4], profile), pixels[..., 4:]])
    if pixels.shape[2] > 4:
        raise ValueError(f"its {count} channels are not grey or colour with alpha")
    roles = [role for _, role, _ in struct.iter_unpack(">3H", header.get(b"cdef", b"")[2:])]
    return Stored(straight_alpha(pixels) if _PREMULTIPLIED in roles else pixels, space=ColourSpace(profile))
