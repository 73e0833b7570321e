"""Faces as programs hand them to LBPH, with their histograms, to train the histogram network on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore._runtime import execution
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.neural.crops import FACE_SIDE, with_noise
from lbpcore.inversion.neural.grids import BINS, CELLS, RING, root_grids

_SIDES = 60, 400
_UNSCALED_SHARE, _OPENCV_SHARE = 0.6, 0.87
_FILTERS = Image.Resampling.BOX, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC


def random_boxes(
    photos: Sequence[Image.Image], count: int, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """`count` grids of histograms, and the part of the picture that each grid covers, at 128x128.

    The photos are square and grey, with a face of about 110 pixels in the middle.
    """
    grids, faces = zip(*(_example(photos[place], rng) for place in rng.integers(len(photos), size=count)), strict=True)
    return np.concatenate(grids), np.array(faces)


def _example(photo: Image.Image, rng: np.random.Generator) -> tuple[Array, Array]:
    if rng.random() < 0.5:
        photo = photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if rng.random() < _UNSCALED_SHARE:
        face = _box_in(photo, np.full(2, FACE_SIDE), 5, rng)
        seen = np.asarray(face)
    else:
        face = _box_in(photo, np.exp(rng.uniform(np.log(88), np.log(160)) + rng.normal([0, 0.05], 0.06)), 7, rng)
        side = np.exp(rng.uniform(*np.log(_SIDES)))
        # Some programs resize every box to one square, and others take it as it is.
        size = side, side if rng.random() < 0.5 else side * face.height / face.width
        seen = np.asarray(face.resize((round(size[0]), round(size[1])), _FILTERS[rng.integers(len(_FILTERS))]))
        if rng.random() < 0.6:
            seen = with_noise(seen, np.exp(rng.uniform(np.log(0.5), np.log(6))), rng)

    covered = 0, 0, *face.size
    if rng.random() < _OPENCV_SHARE:
        histograms = _core.opencv_histograms(seen[None], 1, 8, CELLS, CELLS, execution(1)).reshape(1, -1, BINS)
        # OpenCV codes no pixel at the edge, and drops those that fill no cell.
        sides = np.array(seen.shape[::-1])
        covered = tuple((np.array([[1, 1], 1 + (sides - 2) // CELLS * CELLS]) * face.size / sides).ravel())
        grid = root_grids(histograms, RING)
    else:
        grid = root_grids(lbp_histograms(seen[None], n_threads=1), Pattern.square())
    return grid, np.asarray(face.resize((FACE_SIDE, FACE_SIDE), Image.Resampling.BICUBIC, covered))


def _box_in(photo: Image.Image, size: Array, shift: float, rng: np.random.Generator) -> Image.Image:
    """Whole pixels near the middle, which keep the photo's own grain and ties."""
    size = np.minimum(np.rint(size), photo.width)
    room = photo.width - size
    corner = np.rint(room / 2 + rng.normal(0, shift, 2)).clip(0, room)
    return photo.crop((*corner, *(corner + size)))
