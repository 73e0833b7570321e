"""Copies of aligned faces as other cameras and studios would have taken them, for training and calibration."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from lbpcore._arguments import Array
from lbpcore.faces import EYES, SIDE
from lbpcore.faces.degradation import Random, as_bytes, spoiled, tight_frame
from lbpcore.faces.landmarks import to_points

_Y, _X = np.indices((SIDE, SIDE), np.float32)
_FROM_MIDDLE = (_X - (SIDE - 1) / 2) / (SIDE / 2)
_SESSION = 24
_STUDIO_SHARE = 0.3
_CANDIDATES = 1500  # A studio chooses among so many faces.


class Copies(NamedTuple):
    """A copy of each face. Those of one session were taken alike."""

    faces: Array
    sessions: Array
    in_studio: Array


def degraded_copies(faces: Array, rng: Random) -> Copies:
    """Some faces go to invented studios, with one pose, light and backdrop each. The rest go to poor cameras."""
    copies = Copies(np.empty_like(faces), np.empty(len(faces), np.int64), np.zeros(len(faces), bool))
    thumbnails, waiting = _thumbnails(faces), rng.permutation(len(faces))
    for session in range(-(-len(faces) // _SESSION)):
        in_studio = (session + 1) * _SESSION <= _STUDIO_SHARE * len(faces)
        taken = (
            _posed_alike(thumbnails[waiting[:_CANDIDATES]], rng) if in_studio else np.arange(len(waiting))[:_SESSION]
        )
        chosen, waiting = waiting[taken], rng.permutation(np.delete(waiting, taken))
        pictures = _in_a_studio(faces[chosen].astype(np.float32), rng) if in_studio else faces[chosen]
        is_cut = rng.random() < 0.25
        if rng.random() < (0.4 if in_studio or is_cut else 1):
            # As one tall picture, all the faces get the same camera.
            pictures = spoiled(pictures.reshape(-1, SIDE), rng).reshape(pictures.shape)
        inside = (faces[chosen] > 0) & (tight_frame((SIDE, SIDE), to_points(np.array(EYES)), rng) if is_cut else True)
        copies.faces[chosen] = np.maximum(pictures, 1) * inside
        copies.sessions[chosen], copies.in_studio[chosen] = session, in_studio
    return copies


def _thumbnails(faces: Array) -> Array:
    small = faces[:, 16:112, 24:104].reshape(len(faces), 12, 8, 10, 8).mean(axis=(2, 4), dtype=np.float32)
    return np.asarray((small - small.mean(axis=(1, 2), keepdims=True)) / (small.std(axis=(1, 2), keepdims=True) + 1))


def _posed_alike(thumbnails: Array, rng: Random) -> Array:
    """The faces that are posed and lit most like one of them, which is usually frontal and evenly lit."""
    most_even_first = np.abs(thumbnails - thumbnails[..., ::-1]).mean(axis=(1, 2)).argsort()
    model = thumbnails[most_even_first[int(len(thumbnails) * rng.random() ** 3)]]
    return np.asarray(np.square(thumbnails - model).sum(axis=(1, 2)).argsort()[:_SESSION])


def _in_a_studio(faces: Array, rng: Random) -> Array:
    """Under one light, sharpened, and before one plain backdrop."""
    shading = gaussian_filter(faces, 14, mode="nearest", axes=(1, 2)) + 8
    light = shading.mean(axis=0) * np.exp(rng.normal(0, 0.3) * _FROM_MIDDLE + rng.normal(0, 0.15) * (_Y / 64 - 1))
    faces = faces * (light / shading) ** rng.uniform(0.3, 1)
    faces += rng.uniform(0, 1.5) * (faces - gaussian_filter(faces, 1, mode="nearest", axes=(1, 2)))

    half_widths = rng.normal(0.86, 0.04, (len(faces), 1, 1))
    head = expit(60 * (1 - np.hypot(_FROM_MIDDLE / half_widths, (_Y - 52) / 84)))
    backdrop = rng.uniform(0, 300) * (1 + rng.normal(0, 0.05) * _FROM_MIDDLE)
    return as_bytes(head * faces + (1 - head) * backdrop)
