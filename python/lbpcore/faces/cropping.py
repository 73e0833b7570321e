"""Faces cut out of photos: as the inversion protocol frames LFW's, and as thumbnails."""

from pathlib import Path

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.faces.alignment import main_faces
from lbpcore.faces.detection.face import Face
from lbpcore.images.reading import read_grey_bytes, read_shown
from lbpcore.images.resizing import fit_square
from lbpcore.io import lfw

_THUMBNAIL = 96
_HEAD = 1.6  # Of the face's size.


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


def thumbnail(pixels: Array, face: Face) -> Array:
    """The head, to the nearest quarter turn upright, from a grey or RGB photo."""
    side = max(1, round(_HEAD * face.size))
    head = _square(pixels, round(face.centre.real - side / 2), round(face.centre.imag - side / 2), side)
    return np.rot90(np.asarray(Image.fromarray(head).resize((_THUMBNAIL, _THUMBNAIL))), round(face.angle / 90))


def _square(pixels: Array, x: int, y: int, side: int) -> Array:
    """Black beyond the photo's edge."""
    return np.asarray(
        Image.fromarray(pixels[max(0, y) : y + side, max(0, x) : x + side]).crop(
            (min(0, x), min(0, y), min(0, x) + side, min(0, y) + side)
        )
    )
