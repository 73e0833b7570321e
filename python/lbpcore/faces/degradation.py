"""Spoils grey photos of faces as poor light, lenses and framing do, so that training meets such photos."""

import io
from typing import TypeAlias

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from lbpcore._arguments import Array

Random: TypeAlias = np.random.Generator


def darkened(image: Array, rng: Random) -> Array:
    gain, gamma = np.exp(rng.uniform(np.log(1 / 16), np.log(1 / 2))), rng.uniform(1, 1.6)
    return as_bytes(255 * gain * (image / 255) ** gamma)


def blurred(image: Array, rng: Random) -> Array:
    """Out of focus, or shaken along one axis. The sizes suit a face with 44 pixels between its eyes."""
    sigma = rng.uniform(0.8, 4.5) * rng.permutation([1, 1 if rng.random() < 0.7 else 0.3])
    return as_bytes(gaussian_filter(image.astype(np.float32), sigma, mode="nearest"))


def shrunk(image: Array, rng: Random) -> Array:
    """As if it had been taken with fewer pixels."""
    whole, factor = Image.fromarray(image), rng.uniform(1.4, 4.5)
    small = whole.resize(
        (max(1, round(whole.width / factor)), max(1, round(whole.height / factor))), Image.Resampling.BOX
    )
    return np.asarray(small.resize(whole.size, Image.Resampling.BILINEAR))


def noisy(image: Array, rng: Random) -> Array:
    """The noise is in proportion to the contrast, and a little smoothed, as aligning leaves it."""
    noise = gaussian_filter(rng.standard_normal(image.shape, np.float32), rng.uniform(0, 0.9))
    return as_bytes(image + noise * (image.std() * rng.uniform(0.04, 0.4) / noise.std()))


def compressed(image: Array, rng: Random) -> Array:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=int(rng.integers(8, 50)))
    return np.asarray(Image.open(file))


def spoiled(image: Array, rng: Random) -> Array:
    """By one or two of the above, in the order in which a camera would."""
    steps = (blurred, darkened, noisy, compressed, shrunk)
    for index in sorted(rng.choice(len(steps), rng.integers(1, 3), replace=False, p=[0.25, 0.25, 0.25, 0.1, 0.15])):
        image = steps[index](image, rng)
    return image


def tight_frame(shape: tuple[int, ...], eyes: Array, rng: Random) -> Array:
    """A mask of the pixels within a frame that cuts into the face, whose eyes' centres are given as x + iy."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    # From midway between the eyes, in units of their distance, along the edges of a slightly tilted frame.
    at = (x + 1j * y - eyes.mean()) / (eyes[1] - eyes[0]) * np.exp(0.08j * rng.normal())
    tightness = (rng.random() + rng.normal(0, 0.2, 4)).clip(0, 1)
    left, right, top, bottom = [1.4, 1.4, 1.1, 1.9] - tightness * [0.65, 0.65, 0.8, 0.6]
    return np.asarray((at.real > -left) & (at.real < right) & (at.imag > -top) & (at.imag < bottom))


def as_bytes(levels: Array) -> Array:
    return np.asarray(np.rint(levels).clip(0, 255), np.uint8)
