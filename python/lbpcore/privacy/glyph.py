"""The paper's scheme: each face becomes its LBP glyph under a secret ordering. Anyone can undo it."""

import struct
from typing import NamedTuple

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.glyphs import glyph_batch
from lbpcore.descriptors.pattern import Pattern
from lbpcore.images.glyph_file import codes_of_colours, colours_of_codes
from lbpcore.images.levels import luma
from lbpcore.images.picture import Picture
from lbpcore.images.resizing import resized
from lbpcore.inversion.inverter import Inverter
from lbpcore.privacy.boxes import Rectangle
from lbpcore.storage.keys import derive

_SETTINGS = struct.Struct(">B?HB")  # The fields of `Settings`, and the photo's own number of colours.


class Settings(NamedTuple):
    radius: int
    per_face: bool
    size: int
    """Of each glyph, or 0 for its box's own."""


def pattern_for(key: bytes, radius: int, salt: bytes = b"") -> Pattern:
    """The secret's digits, in the factorial base, pick the places one by one."""
    number = int.from_bytes(derive(key, f"glyph ordering {radius}", salt))
    places, ordering = list(range((2 * radius + 1) ** 2 - 1)), []
    while places:
        number, digit = divmod(number, len(places))
        ordering.append(places.pop(digit))
    return Pattern.square(radius, ordering)


def _patterns(key: bytes, salt: bytes, settings: Settings, count: int) -> list[Pattern]:
    salts = (salt + place.to_bytes(4) if settings.per_face else b"" for place in range(count))
    return [pattern_for(key, settings.radius, each) for each in salts]


def _cells(box: Rectangle, size: int) -> list[Array]:
    """The glyph's row for each row of the box, and the glyph's column for each of its columns."""
    return [np.arange(length) * (size or length) // length for length in (box.height, box.width)]


def _paint(picture: Picture, box: Rectangle, levels: Array) -> None:
    picture.pixels[*box.slices, : picture.colours] = np.atleast_3d(levels).astype(picture.pixels.dtype) * (
        picture.white // 255
    )
    picture.pixels[*box.slices, picture.colours :] = picture.white


def cover(
    picture: Picture, boxes: list[Rectangle], key: bytes, salt: bytes, settings: Settings
) -> tuple[Picture, bytes]:
    """The boxes must not overlap. A grey photo becomes RGB if it has to hold 24 bits."""
    channels = list(range(picture.pixels.shape[2]))
    channels = [0, 0, *channels] if settings.radius == 2 and picture.colours == 1 else channels
    visible = Picture(np.ascontiguousarray(picture.pixels[..., channels]), picture.space)
    for box, pattern in zip(boxes, _patterns(key, salt, settings, len(boxes)), strict=True):
        if min(box.width, box.height) < settings.size:
            raise ValueError(f"a box of {box.width}x{box.height} cannot hold a glyph of size {settings.size}")
        face = luma(picture.pixels[box.slices])
        codes = lbp(resized(face, (settings.size,) * 2) if settings.size else face, pattern)
        _paint(visible, box, colours_of_codes(codes[np.ix_(*_cells(box, settings.size))]))
    return visible, _SETTINGS.pack(*settings, picture.colours)


def read_settings(picture: Picture, boxes: list[Rectangle], contents: bytes) -> tuple[Settings, int]:
    """What `cover` stored: its settings, and the photo's own number of colours."""
    radius, per_face, size, colours = _SETTINGS.unpack(contents) if len(contents) == _SETTINGS.size else (0, 0, 0, 0)
    if (radius, colours, picture.colours) not in {(1, 1, 1), (1, 3, 3), (2, 1, 3), (2, 3, 3)} or any(
        min(box.width, box.height) < size for box in boxes
    ):
        raise ValueError("its settings do not fit the photo")
    return Settings(radius, bool(per_face), size), colours


def uncover(
    picture: Picture,
    boxes: list[Rectangle],
    settings: Settings,
    colours: int,
    key: bytes,
    salt: bytes,
    inverter: Inverter,
) -> Picture:
    """The faces come back in grey."""
    radius, _, size = settings
    for box, pattern in zip(boxes, _patterns(key, salt, settings, len(boxes)), strict=True):
        firsts = (np.unique(cells, return_index=True)[1] for cells in _cells(box, size))
        levels = (picture.pixels[box.slices][np.ix_(*firsts)] // (picture.white // 255)).astype(np.uint8)
        codes = levels[..., 0] if radius == 1 else codes_of_colours(levels)
        (face,) = inverter.invert(glyph_batch(codes), pattern)
        _paint(picture, box, np.asarray(Image.fromarray(face).resize((box.width, box.height))))
    return Picture(picture.pixels[..., picture.colours - colours :], picture.space)
