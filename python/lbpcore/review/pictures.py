"""The JPEG files that the page shows. Their faces are not hidden, so they exist in memory alone."""

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.images.picture import Picture
from lbpcore.images.reading import read_shown
from lbpcore.images.writing import encode_jpeg

THUMBNAIL_SIDE, LARGEST_SIDE = 160, 4096


def photo_as_jpeg(photo: Picture | Array, side: int) -> bytes:
    """As the detector sees it, so also where it is transparent, and reduced to at most this side."""
    image = Image.fromarray(read_shown(photo))
    image.thumbnail((side, side))
    pixels = np.atleast_3d(np.asarray(image))
    return encode_jpeg(
        Picture(pixels, photo.space) if isinstance(photo, Picture) else Picture(pixels), "lbpcore review"
    )
