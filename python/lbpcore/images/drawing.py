"""A small copy of a photo, with labelled boxes on it."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from lbpcore.images.reading import Photo, read_shown

_SIDE = 1600


class Label(NamedTuple):
    box: tuple[float, float, float, float]
    text: str
    colour: str


def draw_boxes(photo: Photo, labels: Sequence[Label]) -> Image.Image:
    """Each text goes in its box's top left corner."""
    pixels = read_shown(photo)
    image = Image.fromarray(pixels).convert("RGB")
    image.thumbnail((_SIDE, _SIDE))
    scale = image.width / pixels.shape[1]
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(max(12, max(image.size) // 50))
    for (x, y, width, height), _, colour in labels:
        draw.rectangle(
            [scale * edge for edge in (x, y, x + max(0, width - 1), y + max(0, height - 1))], None, colour, 2
        )
    for (x, y, _, _), text, _ in labels:
        corner = scale * max(0, x) + 5, scale * max(0, y) + 3
        draw.text(corner, " ".join(text.split()), "white", font, stroke_width=2, stroke_fill="black")
    return image
