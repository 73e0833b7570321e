"""Sheets of small images, a labelled row for each kind."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lbpcore._arguments import Array
from lbpcore.descriptors.pattern import Pattern

_CELL = 96
_GAP = 4
_FONT_SIZE = 15


def glyph_pictures(codes: Array, pattern: Pattern) -> Array:
    """Glyphs as grey levels: their eight most significant bits."""
    return (codes >> (pattern.n_bits - 8)).astype(np.uint8)


def sheet(rows: Mapping[str, Array]) -> Image.Image:
    """Each row is a label and a batch of square uint8 images."""
    font = ImageFont.load_default(_FONT_SIZE)
    margin = round(max(font.getbbox(label)[2] for label in rows)) + 6 * _GAP
    cell = max(_CELL, *(images.shape[-1] for images in rows.values()))
    pitch = cell + _GAP
    picture = Image.new("L", (margin + pitch * max(map(len, rows.values())), _GAP + pitch * len(rows)), 255)
    draw = ImageDraw.Draw(picture)
    for row, (label, images) in enumerate(rows.items()):
        top = _GAP + row * pitch
        draw.text((3 * _GAP, top + cell // 2 - 8), label, font=font, fill=0)
        for column, image in enumerate(images):
            enlarged = Image.fromarray(image).resize((cell, cell), Image.Resampling.NEAREST)
            picture.paste(enlarged, (margin + column * pitch, top))
    return picture


def with_panels(above: Image.Image, panels: Mapping[str, Array]) -> Image.Image:
    """`above`, and under it a row of labelled images of one shape, as wide as it is."""
    width = (above.width - _GAP) // len(panels) - _GAP
    rows, columns = next(iter(panels.values())).shape
    height, top = width * rows // columns, above.height + 7 * _GAP
    picture = Image.new("L", (above.width, top + height + _GAP), 255)
    picture.paste(above)
    for column, (label, image) in enumerate(panels.items()):
        left = _GAP + column * (width + _GAP)
        ImageDraw.Draw(picture).text((left, top - 5 * _GAP), label, font=ImageFont.load_default(_FONT_SIZE), fill=0)
        picture.paste(Image.fromarray(image).resize((width, height), Image.Resampling.BOX), (left, top))
    return picture
