"""Random crops of photos, to train the neural inverter on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore.images.reading import read_grey_bytes
from lbpcore.images.resizing import fit_square
from lbpcore.storage.files import FilePath

_PHOTO_SIDE = 250  # LFW's. Larger photos are shrunk to it.
FACE_SIDE = 128


def read_training_photo(path: FilePath) -> Image.Image:
    """The central square, in grey of 8 bits."""
    pixels = read_grey_bytes(path)
    return Image.fromarray(fit_square(pixels, min(*pixels.shape, _PHOTO_SIDE)))


def random_crops(
    photos: Sequence[Image.Image], count: int, size: int, central_share: float, rng: np.random.Generator
) -> NDArray[np.uint8]:
    """`count` crops of `size` pixels from square grey photos with a face in the middle.

    Most are the central 128 pixels, a little shifted and scaled. The rest stand for other cameras and other
    framings: any place and scale, another filter, and often noise.
    """
    return np.array([_crop(photos[place], size, central_share, rng) for place in rng.integers(len(photos), size=count)])


def _crop(photo: Image.Image, size: int, central_share: float, rng: np.random.Generator) -> NDArray[np.uint8]:
    central = size <= FACE_SIDE and rng.random() < central_share
    if central:
        # A crop of the wanted size is not resampled, and so keeps the photo's own grain and ties.
        side = size if size == FACE_SIDE else round(FACE_SIDE * rng.uniform(0.92, 1.1))
    else:
        side = round(np.exp(rng.uniform(np.log(max(size, 64)), np.log(_PHOTO_SIDE))))
    side = min(side, photo.width)
    room = photo.width - side
    corner = np.rint(room / 2 + rng.normal(0, 3, 2) if central else rng.uniform(0, room, 2)).clip(0, room)
    resampling = Image.Resampling.BOX if central or rng.random() < 0.5 else Image.Resampling.BICUBIC
    box = (*corner, *(corner + side))
    crop = (
        _varied(photo, box, size, resampling, rng)
        if side > 2 * size
        else np.asarray(photo.resize((size, size), resampling, box))
    )
    if not central and rng.random() < 0.3:
        crop = with_noise(crop, rng.uniform(0.3, 3), rng)
    return crop[:, ::-1] if rng.random() < 0.5 else crop


def _varied(
    photo: Image.Image,
    box: tuple[float, float, float, float],
    size: int,
    resampling: Image.Resampling,
    rng: np.random.Generator,
) -> NDArray[np.uint8]:
    """Tilted, and under another exposure and light, so that the network cannot learn each photo's brightness by heart.

    Only a crop that is much shrunk can be changed so, as that hides the traces in its ties.
    """
    tilted = photo.rotate(rng.normal(0, 4), Image.Resampling.BILINEAR).convert("F")
    levels = np.asarray(tilted.resize((size, size), resampling, box)).clip(0, 255)
    gain, gamma, across, down = rng.normal(0, [0.08, 0.08, 0.06, 0.06])
    light = np.exp(gain + np.add.outer(down * np.linspace(-1, 1, size), across * np.linspace(-1, 1, size)))
    return np.asarray(np.rint(128 * light * (levels / 128) ** np.exp(gamma)).clip(0, 255), np.uint8)


def with_noise(image: NDArray[np.uint8], sigma: float, rng: np.random.Generator) -> NDArray[np.uint8]:
    return (
        np.rint(image + np.float32(sigma) * rng.standard_normal(image.shape, np.float32)).clip(0, 255).astype(np.uint8)
    )
