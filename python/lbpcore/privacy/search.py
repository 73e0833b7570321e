"""Finds what to cover: every face that any detector sees in any of several copies of the photo."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore._tiles import tiles
from lbpcore.faces.detection.centerface import CenterFaceDetector
from lbpcore.faces.detection.detectors import CascadeDetector, Detector, HogDetector
from lbpcore.images.reading import Photo, read_shown
from lbpcore.privacy.boxes import Rectangle, rectangles
from lbpcore.storage.files import FilePath

# In units of a detector's box, which runs from the brows to the chin.
_COVER = 1.8
_LIFT = 0.1  # Towards the hair.

_TILE_MARGIN = 128  # A face of twice this, in a scaled copy, lies whole in some tile.
_PIXELS_PER_PROCESS = 8e6  # Scanning these takes about as long as starting one.


@dataclass(frozen=True)
class Sighting:
    centre: complex
    size: float


@dataclass(frozen=True, eq=False)
class View:
    """A part of the photo, to be scaled and then turned anticlockwise."""

    detector: Detector
    part: Array
    corner: complex
    scale: float
    degrees: float

    def scan(self) -> list[Sighting]:
        height, width = self.part.shape[:2]
        image = Image.fromarray(self.part).resize((round(width * self.scale), round(height * self.scale)))
        image = image.rotate(self.degrees, Image.Resampling.BILINEAR, expand=True)
        back = cmath.rect(1 / self.scale, math.radians(self.degrees))
        sightings = []
        for face in self.detector(np.asarray(image)):
            x, y, across, down = face if isinstance(face, tuple) else face.box
            centre = complex(x + across / 2, y + down * (0.5 - _LIFT)) - complex(*image.size) / 2
            size = max(across, 0.85 * down)  # CenterFace's box takes in the forehead.
            sightings.append(Sighting(self.corner + complex(width, height) / 2 + centre * back, size / self.scale))
        return sightings


def find_faces(
    photo: Photo, *, detector_model: FilePath | None = None, n_threads: int | None = None
) -> list[Rectangle]:
    """The boxes that `deappear` would cover, from left to right: each face, with a generous margin.

    It errs towards covering, and needs the `[face]` extra. `detector_model` adds a CenterFace ONNX file, which finds
    profiles and small faces better.
    """
    pixels = read_shown(photo)
    views = list(views_of(pixels, detector_model))
    scanned = sum(view.part.shape[0] * view.part.shape[1] * view.scale**2 for view in views)
    each = math.ceil(len(views) * _PIXELS_PER_PROCESS / max(scanned, 1))
    found = map_parallel(View.scan, views, n_threads, per_process=each)
    return covers([sighting for sightings in found for sighting in sightings], pixels.shape)


def check_detectors(detector_model: FilePath | None) -> None:
    """Fails now if a package is missing, or the model is none."""
    for view in views_of(np.zeros((64, 64), np.uint8), detector_model):
        view.scan()


def views_of(pixels: Array, detector_model: FilePath | None = None) -> Iterator[View]:
    """For 8-bit grey or RGB. The more unusual a pose, the smaller the copy that a large photo is searched in."""
    grey = np.asarray(Image.fromarray(pixels).convert("L"))

    def scale_for(megapixels: float, least: float, most: float) -> float:
        return float(np.clip(math.sqrt(megapixels * 1e6 / grey.size), least, most))

    # dlib's detector needs 80 pixels, and allows about 30 degrees.
    eager, plain = HogDetector(upsample=0, threshold=-0.3), HogDetector(upsample=0)
    yield from _tiled(eager, grey, scale_for(16, 2, 2.5), 0)
    for degrees in (35, -35):
        yield from _tiled(plain, grey, scale_for(6, 0.5, 2), degrees)
    for degrees in (90, -90, 135, -135, 180):
        yield from _tiled(plain, grey, scale_for(0.6, 0, 1), degrees)
    yield from _tiled(CascadeDetector(), grey, scale_for(0.25, 0, 1), 0)
    if detector_model is not None:
        yield from _tiled(CenterFaceDetector(detector_model), pixels, scale_for(0.25, 1, 2), 0, side=1024)


def _tiled(detector: Detector, pixels: Array, scale: float, degrees: float, side: int = 3072) -> Iterator[View]:
    """Tiles bound the memory. Faces too large for their overlap are left to a smaller copy."""
    while min(pixels.shape[:2]) * scale >= 1:
        length, margin = (32 * math.ceil(each / scale / 32) for each in (side, _TILE_MARGIN))
        parts = tiles((1, *pixels.shape[:2]), length, margin, 0)
        for rows, columns in (tile.seen for tile in parts):
            yield View(detector, pixels[rows, columns], complex(columns.start, rows.start), scale, degrees)
        if len(parts) == 1:
            return
        scale /= 2.8


def covers(sightings: list[Sighting], shape: tuple[int, ...]) -> list[Rectangle]:
    """One box around the covers of all the sightings of each face, so a further sighting never uncovers anything."""
    faces: dict[Sighting, Rectangle] = {}
    for sighting in sorted(sightings, key=lambda each: -each.size):
        side = _COVER * sighting.size
        x, y = np.clip([sighting.centre.real, sighting.centre.imag], 0, (shape[1], shape[0])) - side / 2
        (box,) = rectangles((x, y, side, side), shape)
        same = next((face for face in faces if abs(face.centre - sighting.centre) < 0.4 * face.size), sighting)
        faces[same] = box.joined(faces.get(same, box))
    return sorted(faces.values())
