"""Faces framed as the inversion protocol frames LFW's."""

from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore.faces.alignment import main_faces
from lbpcore.images.reading import read_grey_bytes, read_shown
from lbpcore.images.resizing import fit_square
from lbpcore.io import lfw


def crop_face(path: Path) -> Array:
    """The most prominent face. A picture no larger than the protocol's crop is a crop already."""
    pixels = read_shown(path)
    grey, side = read_grey_bytes(pixels), lfw.CROP[2]
    if max(grey.shape) <= side:
        return grey
    face = main_faces(pixels, None, str(path))[0]
    scale = face.size / lfw.USUAL_BOX[2]
    x, y = (round(face.box[axis] + (lfw.CROP[axis] - lfw.USUAL_BOX[axis]) * scale) for axis in (0, 1))
    width = round(side * scale)
    return fit_square(_square(grey, x, y, width), min(side, width))


def _square(grey: Array, x: int, y: int, side: int) -> Array:
    """Black beyond the photo's edge."""
    inside = grey[max(0, y) : y + side, max(0, x) : x + side]
    before = max(0, -y), max(0, -x)
    return np.pad(inside, [(first, side - first - length) for first, length in zip(before, inside.shape, strict=True)])
