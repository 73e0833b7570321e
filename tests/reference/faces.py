"""The `FaceVerifier`'s features, from their definition."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import correlate, map_coordinates, sobel
from scipy.special import expit

from lbpcore import Pattern, lbp_histograms
from lbpcore.faces.landmarks import bundled_landmarker, to_points
from lbpcore.verification.description import standard_description


def blurred(image, times):
    for _ in range(times):
        image = correlate(image, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")
    return image


def bent_and_turn(face, description):
    shape, whole = to_points(description.shape), bundled_landmarker()
    fine = replace(whole, **{name: getattr(whole, name)[1:] for name in ("sizes", "anchors", "weights", "modes")})
    points = np.array(fine.native.refine(face, shape.tolist()))
    scale, shift = np.linalg.lstsq(np.c_[shape, np.ones(len(shape))], points)[0]
    grid, left_over = np.arange(128) + 1j * np.arange(128)[:, None], points - scale * shape - shift

    def bumps(at):
        return np.exp(-(abs(at[..., None] - shape) ** 2) / (2 * 16**2))

    at = (
        scale * grid
        + shift
        + bumps(grid) @ np.linalg.solve(bumps(shape) + description.give * np.eye(len(shape)), left_over)
    )
    levels = map_coordinates(face.astype(float), np.rint([256 * at.imag, 256 * at.real]) / 256, order=1, mode="nearest")
    return np.rint(levels + 1e-9), description.turn @ (left_over / scale).real


def channels(face):
    """Each filtered image, and the radius at which it is coded."""
    slope = sobel(face, 0, mode="nearest")
    edges = np.floor(32 * np.sqrt(np.float32(slope**2 + sobel(face, 1, mode="nearest") ** 2)) + 0.5).astype(float)
    return [
        (face, 2),
        (slope, 1),
        (edges, 1),
        (np.floor(blurred(edges, 2)), 4),
        (256 * (blurred(face, 1) - blurred(face, 2)), 2),
        (32 * sobel(blurred(face, 2), 1, mode="nearest"), 3),
        (128 * (blurred(face, 1) - blurred(face, 4)), 3),
    ]


def face_features(face):
    """Of shape (cells, bins), and whether each cell lies beyond the photo's edge on both sides."""
    description = standard_description()
    bent, turn = bent_and_turn(face, description)
    shown = np.array(
        [
            [np.mean(side[y : y + h, x : x + w] == 0) <= 0.1 for x, y, w, h in description.cells]
            for side in (bent, bent[:, ::-1])
        ]
    )
    shares = 2 * np.where(shown.all(axis=0), expit([[turn], [-turn]]), shown)
    parts = []
    for index, (image, radius) in enumerate(channels(bent)):
        levels = np.floor(np.float32(image + 32768)).astype(float)
        # In a mirror, a slope to the right is one to the left.
        both = [levels, (-levels if index == 5 else levels)[:, ::-1]]
        pattern = Pattern.circular(8, radius, mapping="uniform")
        parts.append(lbp_histograms(both, pattern, regions=description.cells, normalize="sqrt"))
    return np.einsum("sc,scb->cb", shares, np.concatenate(parts, axis=2)), ~shown.any(axis=0)
