"""A picture of what was covered."""

from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFont

from lbpcore.images.picture import Picture
from lbpcore.images.reading import read_shown
from lbpcore.privacy.boxes import Rectangle

_SIDE = 1600


def draw_preview(visible: Picture, covered: list[Rectangle], faces: Mapping[int, Rectangle]) -> Image.Image:
    """The covered boxes in green, and each face's number. It is drawn on the output, so it shows no hidden face."""
    image = Image.fromarray(read_shown(visible)).convert("RGB")
    image.thumbnail((_SIDE, _SIDE))
    scale = image.width / visible.pixels.shape[1]
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(max(12, max(image.size) // 50))
    for boxes, colour in ((faces.values(), "red"), (covered, "lime")):
        for x, y, width, height in boxes:
            draw.rectangle([scale * edge for edge in (x, y, x + width - 1, y + height - 1)], outline=colour, width=2)
    for number, box in faces.items():
        draw.text(
            (scale * box.x + 5, scale * box.y + 3), str(number), "white", font, stroke_width=2, stroke_fill="black"
        )
    return image
