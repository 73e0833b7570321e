"""Measures how often `deappear` covers the faces of LFW's development-test images. docs/privacy.md has the figures."""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore.faces import CenterFaceDetector
from lbpcore.io import lfw
from lbpcore.privacy import find_faces
from lbpcore.privacy.boxes import Rectangle, rectangles
from lbpcore.privacy.search import Sighting, covers, views_of

_SIDE = 250
_FACE = lfw.USUAL_BOX[2]
_SHRUNK = round(_SIDE * 40 / _FACE)

CHANGES: dict[str, Callable[[Image.Image, int], Image.Image]] = {
    "upright": lambda image, _: image,
    "tilted": lambda image, number: image.rotate(30 * (-1) ** number, Image.Resampling.BILINEAR),
    "shrunk": lambda image, _: image.resize((_SHRUNK, _SHRUNK), Image.Resampling.BOX),
}


def covers_face(boxes: list[Rectangle], side: int, x: int = 0, y: int = 0) -> bool:
    """Whether one box holds the whole square of a usual face, in the middle of an image with this side and corner."""
    near, far = (side * (0.5 + sign * _FACE / _SIDE / 2) for sign in (-1, 1))
    return any(
        b.x <= x + near and b.y <= y + near and b.x + b.width >= x + far and b.y + b.height >= y + far for b in boxes
    )


def changed(change: str, item: tuple[int, Path]) -> Array:
    with Image.open(item[1]) as image:
        return np.asarray(CHANGES[change](image.convert("RGB"), item[0]))


def central(change: str, item: tuple[int, Path]) -> bool:
    """The search stops once the face is covered, as a further view never uncovers anything."""
    pixels = changed(change, item)
    sightings: list[Sighting] = []
    for view in views_of(pixels):
        sightings += view.scan()
        if covers_face(covers(sightings, pixels.shape), len(pixels)):
            return True
    return False


def collage(change: str, items: list[tuple[int, Path]]) -> list[bool]:
    images = np.array([changed(change, item) for item in items])
    side = images.shape[1]
    boxes = find_faces(images.reshape(4, 5, side, side, 3).swapaxes(1, 2).reshape(4 * side, 5 * side, 3), n_threads=1)
    return [covers_face(boxes, side, side * column, side * row) for row, column in np.ndindex(4, 5)]


def background(model: Path, item: tuple[int, Path]) -> list[tuple[float, bool]]:
    """The width of each other face that CenterFace is sure of, and whether the default covers nine tenths of it."""
    pixels = changed("upright", item)
    faces = [face.box for face in CenterFaceDetector(model, threshold=0.5)(pixels)]
    others = [(x, y, w, h) for x, y, w, h in faces if not (x < _SIDE / 2 < x + w and y < _SIDE / 2 < y + h)]
    mask = np.zeros(pixels.shape[:2], bool)
    for box in find_faces(pixels, n_threads=1) if others else ():
        mask[box.slices] = True
    return [(box[2], bool(mask[rectangles(box, mask.shape)[0].slices].mean() >= 0.9)) for box in others]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path)
    parser.add_argument("--detector-model", type=Path, help="a CenterFace ONNX file, to label background faces")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    items = list(enumerate(lfw.image_paths(options.lfw, lfw.read_people(options.lfw / "peopleDevTest.txt"))))
    each = partial(map_parallel, n_threads=options.threads, progress=None, label="", per_process=1)
    for change in CHANGES:
        alone = each(partial(central, change), items)
        together = each(partial(collage, change), [items[first :: len(items) // 20][:20] for first in range(15)])
        print(json.dumps({"change": change, "alone": np.mean(alone), "collages": np.mean(together)}), flush=True)
    if options.detector_model:
        widths, covered = np.array(
            [face for faces in each(partial(background, options.detector_model), items[::2]) for face in faces]
        ).T
        for name, which in {"all": widths > 0, "40 pixels and more": widths >= 40}.items():
            print(json.dumps({"background": name, "faces": int(which.sum()), "recall": covered[which].mean()}))


if __name__ == "__main__":
    main()
