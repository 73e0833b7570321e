"""Draws each kind of pattern above its codes for the bundled portrait. It makes docs/images/patterns.png."""

import sys

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lbpcore import Pattern, lbp
from lbpcore.experiments.demo import portrait

SIDE, GAP, PIXEL = 168, 10, 22
PATTERNS = {
    "square(1)": Pattern.square(1),
    "square(2)": Pattern.square(2),
    "square(3)": Pattern.square(3),
    "circular(8, 1)": Pattern.circular(8, 1),
    "circular(16, 2), uniform": Pattern.circular(16, 2, mapping="uniform"),
    "circular(12, 2.5), rotation": Pattern.circular(12, 2.5, mapping="rotation"),
    "(24, 3), rotation_uniform": Pattern.circular(24, 3, mapping="rotation_uniform"),
}

face = portrait()[30 : 30 + SIDE, 140 : 140 + SIDE]
picture = Image.new("L", (GAP + len(PATTERNS) * (SIDE + GAP), 2 * SIDE + 4 * GAP), 255)
draw, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
for column, (name, pattern) in enumerate(PATTERNS.items()):
    left = GAP + column * (SIDE + GAP)
    x, y = left + SIDE / 2, 2.5 * GAP + SIDE / 2
    draw.text((x, 1.5 * GAP), name, font=font, fill=0, anchor="mm")
    for line in np.arange(-3.5, 4) * PIXEL:
        draw.line([x + line, y - 3.5 * PIXEL, x + line, y + 3.5 * PIXEL], fill=215)
        draw.line([x - 3.5 * PIXEL, y + line, x + 3.5 * PIXEL, y + line], fill=215)
    draw.circle((x, y), 4, fill=0)
    for bit, (dy, dx) in enumerate(reversed(pattern.offsets)):
        centre = (x + dx * PIXEL, y + dy * PIXEL)
        draw.circle(centre, 8, fill=255, outline=90)
        draw.text(centre, str(bit), font=ImageFont.load_default(10), fill=0, anchor="mm")
    grey = lbp(face, pattern) / (pattern.n_bins - 1) * 255
    picture.paste(Image.fromarray(grey.astype(np.uint8)), (left, SIDE + 3 * GAP))
picture.save(sys.argv[1], optimize=True)
