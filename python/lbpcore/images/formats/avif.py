"""AVIF, through imagecodecs. That gives the pixels alone, so the container is read for how to show them."""

import struct
from collections.abc import Iterator
from io import BytesIO

import imagecodecs
import numpy as np

from lbpcore._arguments import Array
from lbpcore.images.colour import ColourSpace, full_range
from lbpcore.images.formats.boxes import find_box, list_boxes
from lbpcore.images.formats.stored import SeveralPicturesError, Stored, check_size


def decode(data: bytes) -> Stored:
    if any(kind == b"moov" for kind, _ in list_boxes(data)):
        raise SeveralPicturesError
    properties = list(_primary_properties(find_box(data, b"meta")[4:]))
    named = dict(properties)
    check_size(*struct.unpack_from(">II", named[b"ispe"], 4))
    pixels = imagecodecs.avif_decode(data)
    if pixels.dtype != np.uint8:
        twelve_bits = named[b"pixi"][5] == 12 if b"pixi" in named else named[b"av1C"][2] & 0x20
        pixels = full_range(pixels, 4095 if twelve_bits else 1023)
    for kind, contents in properties:
        pixels = _transformed(pixels, kind, contents)
    colours = {contents[:4]: contents[4:] for kind, contents in properties if kind == b"colr"}
    if (profile := colours.get(b"prof") or colours.get(b"rICC")) or b"nclx" not in colours:
        return Stored(pixels, space=ColourSpace(profile))
    return Stored(pixels, space=ColourSpace.from_code_points(*struct.unpack_from(">HH", colours[b"nclx"])))


def _primary_properties(meta: memoryview) -> Iterator[tuple[bytes, bytes]]:
    """The type and the contents of each property of the primary item, in the order in which they apply."""
    primary, properties = int.from_bytes(find_box(meta, b"pitm")[4:]), find_box(meta, b"iprp")
    known, associations = list(list_boxes(find_box(properties, b"ipco"))), BytesIO(find_box(properties, b"ipma"))

    def number(size: int) -> int:
        if len(field := associations.read(size)) < size:
            raise ValueError("its list of properties is cut short")
        return int.from_bytes(field)

    item_bytes, index_bytes = 4 if number(1) else 2, 1 + (number(3) & 1)
    for _ in range(number(4)):
        item = number(item_bytes)
        # An index counts from 1, below a bit that marks the property as essential.
        indices = [number(index_bytes) % 2 ** (8 * index_bytes - 1) for _ in range(number(1))]
        if item == primary:
            yield from ((known[index - 1][0], bytes(known[index - 1][1])) for index in indices if index)


def _transformed(pixels: Array, kind: bytes, contents: bytes) -> Array:
    if kind == b"irot":
        return np.rot90(pixels, contents[0] & 3)
    if kind == b"imir":
        return np.flip(pixels, contents[0] & 1)
    if kind == b"clap":  # Four fractions: the size of a crop, and its centre's offset from the picture's.
        fields = struct.unpack_from(">4IiIiI", contents)
        width, height, dx, dy = (top / bottom for top, bottom in zip(fields[::2], fields[1::2], strict=True))
        x, y = round(dx + (pixels.shape[1] - width) / 2), round(dy + (pixels.shape[0] - height) / 2)
        pixels = pixels[max(0, y) : y + round(height), max(0, x) : x + round(width)]
        check_size(pixels.shape[1], pixels.shape[0])
    return pixels
