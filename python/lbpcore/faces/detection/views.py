"""A photo's pyramid, and the scaled, mirrored and rotated pieces of it that a detector scans."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._tiles import tiles
from lbpcore.faces.detection.face import Face
from lbpcore.faces.detection.scanner import Reach, Scanner

STEP = 3
"""From one level of the pyramid to the next."""

_BORDER = 1.2  # Around the photo, in units of the smallest face, so that a scan sees faces that the edge cuts.
_OUTSIDE = 128  # A face that is cut shows better against grey than against black.
_DARK = 96  # A view whose highlights are below this is brightened.
_MOST_GAIN = 12
_LIFTED = np.rint(255 * np.linspace(0, 1, 256) ** 0.55).astype(np.uint8)


class Pose(NamedTuple):
    """How a view shows the photo."""

    angle: float = 0
    """It is rotated anticlockwise by this many degrees, so it finds faces that are rotated as far clockwise."""
    mirrored: bool = False
    """A mirrored view also has its shadows lifted, which gives a face a second chance in two ways at once."""


class Level(NamedTuple):
    pixels: Array
    stored_scale: float
    """Of `pixels` against the photo."""
    scale: float
    """At which it is scanned. Enlarging is left to each view, so that no enlarged copy of the photo is held."""


class Pyramid:
    """Levels from the finest, at `scale`, to one in which the whole photo is the size of a small face."""

    def __init__(self, pixels: Array, scale: float, smallest: int) -> None:
        self.shape = height, width = pixels.shape[:2]
        self.levels = [Level(pixels, 1, scale)]
        image = None
        while min(height, width) * scale > smallest * STEP and max(height, width) * scale > smallest * STEP**2 / 2:
            scale /= STEP
            if scale >= 1:
                self.levels.append(Level(pixels, 1, scale))
                continue
            image, ratio = image or Image.fromarray(pixels), self.levels[-1].stored_scale / scale
            size = int(image.width / ratio), int(image.height / ratio)
            # Leaving out a last part of a pixel keeps the scale exact.
            whole = (0, 0, min(image.width, size[0] * ratio), min(image.height, size[1] * ratio))
            image = image.resize(size, Image.Resampling.HAMMING, whole, reducing_gap=1)
            self.levels.append(Level(np.asarray(image), scale, scale))

    def close_up(self, face: Face, size: float, side: int, pose: Pose) -> "View":
        """A view of `side` pixels, with the face in its middle at this size."""
        scale = size / face.size
        level = next((each for each in reversed(self.levels) if each.stored_scale >= scale / 1.5), self.levels[0])
        return _view(level, face.centre, (side, side), scale, pose)


@dataclass(frozen=True, eq=False)
class View:
    """A picture of `size` pixels with `centre` of the photo in its middle. It holds only the pixels that it needs."""

    part: Array
    corner: complex
    """Of `part` within its level."""
    stored_scale: float
    centre: complex
    size: tuple[int, int]
    scale: float
    pose: Pose
    kept: tuple[float, float, float, float] = (-math.inf, -math.inf, math.inf, math.inf)
    """The left, top, right and bottom in the photo between which a face's centre counts. Other tiles have the rest."""

    def scan(self, scanner: Scanner) -> list[Face]:
        """The faces in the photo's coordinates."""
        faces = []
        left, top, right, bottom = self.kept
        for x, y, width, height, score in scanner.scan(self._picture()).tolist():
            centre = self._in_photo(complex(x + width / 2, y + height / 2))
            if left <= centre.real < right and top <= centre.imag < bottom and min(width, height) > 0:
                width, height = width / self.scale, height / self.scale
                box = centre.real - width / 2, centre.imag - height / 2, width, height
                faces.append(Face(box, score=score, angle=self.pose.angle))
        return faces

    def quarters(self, smallest: int) -> list["View"]:
        """Four views that overlap and together show the same, or none if it is too small to split."""
        if max(self.size) <= 8 * smallest:
            return []
        width, height = self.size
        size = min(width, width // 2 + smallest), min(height, height // 2 + smallest)
        middles = (
            complex(x, y) for x in {size[0] / 2, width - size[0] / 2} for y in {size[1] / 2, height - size[1] / 2}
        )
        return [replace(self, centre=self._in_photo(middle), size=size) for middle in middles]

    def _in_photo(self, point: complex) -> complex:
        offset = point - complex(*self.size) / 2
        offset = -offset.conjugate() if self.pose.mirrored else offset
        return self.centre + offset * cmath.rect(1 / self.scale, math.radians(self.pose.angle))

    def _picture(self) -> Array:
        if self.part.size == 0:
            return np.full((*self.size[::-1], *self.part.shape[2:]), _OUTSIDE, np.uint8)
        origin, across, down = (self._in_photo(point) * self.stored_scale - self.corner for point in (0, 1, 1j))
        across, down = across - origin, down - origin
        matrix = across.real, down.real, origin.real, across.imag, down.imag, origin.imag
        # A view that only moves whole pixels needs no interpolation, which would take several times as long.
        whole = all(abs(each - round(each)) < 1e-6 for each in matrix)
        resampling = Image.Resampling.NEAREST if whole else Image.Resampling.BILINEAR
        image, levels = Image.fromarray(self.part), _tone_curve(self.part, self.pose.mirrored)
        bands = len(image.getbands())
        image = image if levels is None else image.point(levels.tolist() * bands)
        outside = _OUTSIDE if bands == 1 else (_OUTSIDE,) * bands
        return np.asarray(image.transform(self.size, Image.Transform.AFFINE, matrix, resampling, fillcolor=outside))


def tile_views(pyramid: Pyramid, level: Level, pose: Pose, reach: Reach) -> Iterator[View]:
    """Views that cover the level. A face that is too large for their overlap is left to the next level."""
    border = 8 * math.ceil(_BORDER * reach.smallest / 8)
    height, width = (round(side * level.scale) + 2 * border for side in pyramid.shape)
    margin = 32 * math.ceil(reach.smallest * STEP / 2 / 32)
    side = reach.tile
    if pose.angle % 90:  # A rotated tile needs a larger picture around it, and a long thin one a far larger.
        side = max(4 * margin, min(side * 2 // 3, 2 * min(height, width)) // 32 * 32)
    for tile in tiles((1, height, width), side, margin, 0):
        (rows, columns), kept = tile.seen, tile.kept
        seen = columns.stop - columns.start, rows.stop - rows.start
        extent = _extent(seen, pose)
        middle = complex(columns.start + columns.stop, rows.start + rows.stop) / 2 - border * (1 + 1j)
        # Neighbours share a strip, since each may see a face's centre on the other's side.
        edges = (kept[1].start - 8, kept[0].start - 8, kept[1].stop + 8, kept[0].stop + 8)
        left, top, right, bottom = ((edge - border) / level.scale for edge in edges)
        yield replace(
            _view(level, middle / level.scale, (round(extent.real), round(extent.imag)), level.scale, pose),
            kept=(left, top, right, bottom),
        )


def _view(level: Level, centre: complex, size: tuple[int, int], scale: float, pose: Pose) -> View:
    middle = centre * level.stored_scale
    half = _extent(size, pose) / 2 / scale * level.stored_scale + 2 + 2j
    left, top = max(0, math.floor(middle.real - half.real)), max(0, math.floor(middle.imag - half.imag))
    part = level.pixels[
        top : max(0, math.ceil(middle.imag + half.imag)), left : max(0, math.ceil(middle.real + half.real))
    ]
    return View(part, complex(left, top), level.stored_scale, centre, size, scale, pose)


def _extent(size: tuple[int, int], pose: Pose) -> complex:
    """The width and the height around a rectangle of this size, once it is rotated."""
    turn = cmath.rect(1, math.radians(pose.angle))
    return complex(*(abs(turn.real) * along + abs(turn.imag) * across for along, across in (size, size[::-1])))


def _tone_curve(part: Array, lifted: bool) -> Array | None:
    """A level for each level, or None to leave them as they are."""
    step = max(1, min(part.shape[:2]) // 48)
    sample = part[::step, ::step].ravel()
    rank = len(sample) * 199 // 200
    highlights = int(np.partition(sample, rank)[rank])
    if highlights >= _DARK:
        return _LIFTED if lifted else None
    levels = (np.arange(256) * min(_MOST_GAIN, 2 * _DARK / max(1, highlights))).clip(0, 255).astype(np.uint8)
    return _LIFTED[levels] if lifted else levels
