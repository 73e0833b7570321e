"""How the picture moves from one frame to the next: as a whole, and around one face."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.faces import Face

_MOST_PIXELS = 600_000  # Frames are reduced to this, as some seconds of them are kept.
_THUMBNAIL_PIXELS = 30_000
_CUT_LIKENESS = 0.6
_NOISE = 2.0  # In grey levels. Two plain patches are alike, whatever their grain.

_PATCH, _REACH = 20, 7  # The side of a face's patch, and how far it is looked for, in samples.
_PATCH_SIZE = 1.4  # Of the face's.
_LEAST_SHOWN = 0.2


class Move(NamedTuple):
    shift: complex
    """In the frame's pixels, as x + iy."""
    likeness: float
    """The correlation of the two pictures, once they are so shifted."""


class Still:
    """A frame in grey, at a size that is enough to follow faces in."""

    def __init__(self, pixels: Array) -> None:
        self.height, self.width = pixels.shape[:2]
        self._step = math.ceil(math.sqrt(self.width * self.height / _MOST_PIXELS))
        self._image = Image.fromarray(pixels).convert("L").reduce(self._step)
        self._thumbnail_step = math.ceil(math.sqrt(self._image.width * self._image.height / _THUMBNAIL_PIXELS))
        self._thumbnail = np.asarray(self._image.reduce(self._thumbnail_step), np.float32)

    def move_to(self, other: "Still") -> Move:
        """Of the whole picture, by phase correlation."""
        first, second = self._thumbnail, other._thumbnail
        height, width = first.shape
        window = np.outer(np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1]) ** 0.5
        before, after = (np.fft.rfft2((each - each.mean()) * window) for each in (first, second))
        cross = after * before.conj()
        peaks = np.fft.fftshift(np.fft.irfft2(cross / (np.abs(cross) ** 0.7 + 1e-6), first.shape))
        shift = _peak(peaks) - complex(width // 2, height // 2) if peaks.any() else 0j
        dx, dy = round(shift.real), round(shift.imag)
        shared = first[max(0, -dy) : height - max(0, dy), max(0, -dx) : width - max(0, dx)]
        moved = second[max(0, dy) : height - max(0, -dy), max(0, dx) : width - max(0, -dx)]
        likeness = _likeness(shared.ravel(), moved.ravel())
        return Move(shift * self._step * self._thumbnail_step, float(likeness))

    def follow(self, face: Face, other: "Still", expected: complex) -> Move | None:
        """Of this face, from the shift that is expected of it. It is None if too little of it is in the picture."""
        pitch = max(_PATCH_SIZE * face.size / _PATCH, self._step * 0.75)
        patch, is_shown = self._sampled(face.centre, pitch, _PATCH)
        area, is_inside = other._sampled(face.centre + expected, pitch, _PATCH + 2 * _REACH)
        is_shown &= is_inside[_REACH:-_REACH, _REACH:-_REACH]
        if is_shown.mean() < _LEAST_SHOWN:
            return None
        likenesses = _likeness(sliding_window_view(area, patch.shape)[:, :, is_shown], patch[is_shown])
        # Of places that are equally good, as in a plain patch, the expected one wins.
        best = _peak(likenesses - 0.002 * np.hypot(*np.indices(likenesses.shape) - _REACH))
        return Move(
            expected + pitch * (best - _REACH * (1 + 1j)), float(likenesses[round(best.imag), round(best.real)])
        )

    def _sampled(self, centre: complex, pitch: float, count: int) -> tuple[Array, Array]:
        """A square of samples this far apart, and which lie inside the frame. Beyond that, its edge repeats."""
        offsets = pitch * (np.arange(count) - (count - 1) / 2)
        xs, ys = centre.real + offsets, centre.imag + offsets
        columns, rows = (
            (at >= pitch / 2) & (at <= side - pitch / 2) for at, side in ((xs, self.width), (ys, self.height))
        )
        if not (columns.any() and rows.any()):
            return np.zeros((count, count), np.float32), np.zeros((count, count), bool)
        (left, right), (top, bottom) = xs[columns][[0, -1]], ys[rows][[0, -1]]
        box = np.array([left - pitch / 2, top - pitch / 2, right + pitch / 2, bottom + pitch / 2]) / self._step
        inside = self._image.resize(
            (columns.sum(), rows.sum()), Image.Resampling.BILINEAR, tuple(box.clip(0, self._image.size * 2))
        )
        nearest = (np.cumsum(each).clip(1) - 1 for each in (rows, columns))
        return np.asarray(inside, np.float32)[np.ix_(*nearest)], np.outer(rows, columns)


def is_cut(move: Move) -> bool:
    """Whether two frames between which the whole picture moves so are of different shots."""
    return move.likeness < _CUT_LIKENESS


def _likeness(first: Array, second: Array) -> Array:
    """Along the last axis. `second` is one row."""
    first, second = first - first.mean(axis=-1, keepdims=True), second - second.mean()
    floor = _NOISE**2 * len(second)
    spreads = (np.einsum("...i,...i->...", first, first) + floor) * (second @ second + floor)
    return np.asarray((first @ second + floor) / np.sqrt(spreads))


def _peak(values: Array) -> complex:
    """Where they are highest, as x + iy, to a fraction of a sample."""
    row, column = np.unravel_index(values.argmax(), values.shape)

    def refined(line: Array, place: int) -> float:
        if not 0 < place < len(line) - 1:
            return place
        before, at, after = line[place - 1 : place + 2].tolist()
        return float(place + (after - before) / (2 * (2 * at - before - after) + 1e-9))

    return complex(refined(values[row], int(column)), refined(values[:, column], int(row)))
