"""Pictures for people to check a result by: a photo with labelled boxes on it, and a contact sheet."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from lbpcore._arguments import Array
from lbpcore.images.reading import Photo, read_shown

_SIDE = 1600
_GAP, _CAPTION = 6, 16
_LEAST_COLUMNS = 6


class Label(NamedTuple):
    box: tuple[float, float, float, float]
    text: str
    colour: str


def draw_boxes(photo: Photo, labels: Sequence[Label]) -> Image.Image:
    """Each text goes in its box's top left corner."""
    pixels = read_shown(photo)
    image = Image.fromarray(pixels).convert("RGB")
    image.thumbnail((_SIDE, _SIDE))
    return _with_labels(image, labels, image.width / pixels.shape[1])


def with_boxes(pixels: Array, labels: Sequence[Label]) -> Image.Image:
    """The same at full size."""
    return _with_labels(Image.fromarray(pixels), labels, 1)


def _with_labels(image: Image.Image, labels: Sequence[Label], scale: float) -> Image.Image:
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(max(12, max(image.size) // 50))
    for (x, y, width, height), _, colour in labels:
        draw.rectangle(
            [scale * edge for edge in (x, y, x + max(0, width - 1), y + max(0, height - 1))], None, colour, 2
        )
    for (x, y, _, _), text, _ in labels:
        corner = scale * max(0, x) + 5, scale * max(0, y) + 3
        draw.text(corner, " ".join(text.split()), "white", font, stroke_width=2, stroke_fill="black")
    return image


def contact_sheet(thumbnails: Sequence[Array], captions: Sequence[str]) -> Image.Image:
    """Square pictures of one size in rows, each above as much of its caption's end as fits."""
    side, count = len(thumbnails[0]), len(thumbnails)
    columns = min(count, max(_LEAST_COLUMNS, math.ceil(math.sqrt(count))))
    across, down = side + _GAP, side + _CAPTION + _GAP
    sheet = Image.new("RGB", (_GAP + columns * across, _GAP + math.ceil(count / columns) * down), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(_CAPTION - 5)
    for place, (thumbnail, caption) in enumerate(zip(thumbnails, captions, strict=True)):
        left, top = _GAP + place % columns * across, _GAP + place // columns * down
        sheet.paste(Image.fromarray(thumbnail), (left, top))
        text = " ".join(caption.split())[-side // 4 :]
        while font.getlength(text) > side:
            text = text[1:]
        draw.text((left, top + side + 2), text, "black", font)
    return sheet
