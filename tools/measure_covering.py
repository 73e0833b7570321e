"""Measures how often `deappear` covers faces, beside deface. docs/detection.md has the protocol and the figures."""

import argparse
import csv
import importlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore.faces import Detector, HogDetector, YuNetDetector
from lbpcore.images.reading import read_shown
from lbpcore.io import lfw
from lbpcore.privacy import find_faces
from lbpcore.privacy.boxes import rectangles

_SHORTER_SIDE = 416
_WIDTHS = (10, 16, 40)
_LFW_FACES = 100
_LFW_BOX = np.array([80, 70, 90, 115])  # From the hairline to the chin, of a usual central face.
_PROFILE = 0.5  # A nose this far from between the eyes, in units of their distance, has passed one of them.


class Labelled(NamedTuple):
    pixels: Array
    boxes: Array


def read_crowds(folder: Path) -> list[Labelled]:
    """In the order of their names, each at its original proportions."""
    boxes = defaultdict(list)
    with (folder / "boxes.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            photo = row["file"], int(row["original_width"]), int(row["original_height"])
            boxes[photo].append([float(row[name]) for name in ("x", "y", "width", "height")])
    photos = []
    for (name, width, height), rows in sorted(boxes.items()):
        scale = _SHORTER_SIDE / min(width, height)
        image = Image.fromarray(read_shown(folder / name)).resize((round(width * scale), round(height * scale)))
        photos.append(Labelled(np.asarray(image), np.array([row for row in rows if min(row[2:]) > 0]) * scale))
    return photos


@cache
def centerface() -> Any:
    return importlib.import_module("deface.centerface").CenterFace(backend="opencv")


def by_deface(pixels: Array) -> Array:
    """Its detector at its default threshold of 0.2, with its default margin of 0.3 on each side."""
    corners = centerface()(pixels, threshold=0.2)[0][:, :4]
    sizes = corners[:, 2:] - corners[:, :2]
    return np.asarray(np.hstack([corners[:, :2] - 0.3 * sizes, 1.6 * sizes])[sizes.min(axis=1, initial=1) > 0])


def by_lbpcore(detector: Detector, pixels: Array) -> Array:
    return np.reshape(find_faces(pixels, detector=detector, n_threads=1), (-1, 4))


def mask_of(boxes: Array, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape[:2], bool)
    inside = (boxes[:, :2] < (shape[1], shape[0])).all(axis=1) & (boxes[:, :2] + boxes[:, 2:] > 0).all(axis=1)
    for box in rectangles(boxes[inside], shape):
        mask[box.slices] = True
    return mask


def outcome(find: Callable[[Array], Array], photo: Labelled) -> tuple[list[bool], float]:
    """Whether nine tenths of each face is covered, and the share of the photo that is covered far from any."""
    shape, boxes = photo.pixels.shape, photo.boxes
    covered = mask_of(find(photo.pixels), shape)
    near = mask_of(np.hstack([boxes[:, :2] - boxes[:, 2:], 3 * boxes[:, 2:]]), shape)
    return [covered[box.slices].mean() >= 0.9 for box in rectangles(boxes, shape)], float((covered & ~near).mean())


def profiles(photo: Labelled) -> list[bool]:
    """Model-labelled, by CenterFace's landmarks in the photo at twice its size. A face that it misses is not one."""
    larger = np.asarray(Image.fromarray(photo.pixels).resize(tuple(2 * side for side in photo.pixels.shape[1::-1])))
    corners, points = (each / 2 for each in centerface()(larger, threshold=0.2))
    centres = (corners[:, :2] + corners[:, 2:4]) / 2
    turned = np.abs(points[:, 4] - (points[:, 0] + points[:, 2]) / 2) > _PROFILE * np.abs(points[:, 2] - points[:, 0])
    return [
        bool(np.any(turned & (np.abs(centres - box[:2] - box[2:] / 2) < box[2:] / 3).all(axis=1)))
        for box in photo.boxes
    ]


def report_crowds(name: str, photos: Sequence[Labelled], turned: Sequence[list[bool]], found: Sequence[Any]) -> None:
    widths = np.concatenate([photo.boxes[:, 2] for photo in photos])
    covered = np.concatenate([each[0] for each in found])
    groups = {f"{width} pixels": widths >= width for width in _WIDTHS}
    groups["profiles"] = np.concatenate(turned) & (widths >= 16)
    rates = {label: f"{covered[group].mean():.1%} of {group.sum()}" for label, group in groups.items()}
    print(json.dumps({"finder": name} | rates | {"waste": f"{np.mean([each[1] for each in found]):.1%}"}), flush=True)


def changed(change: str, path: Path) -> Labelled:
    """An LFW image with one hardship, and its central face."""
    image, box = Image.fromarray(read_shown(path)), _LFW_BOX.astype(float)
    kind, _, amount = change.partition(" ")
    if kind == "rotated":  # The square in the face's middle stays within it at any angle.
        image, box = image.rotate(-int(amount), Image.Resampling.BILINEAR), np.array([80.0, 80, 90, 90])
    elif kind == "width":
        side = round(250 * int(amount) / box[2])
        image, box = image.resize((side, side)).crop((-60, -60, 190, 190)), box * side / 250 + [60, 60, 0, 0]
    elif kind == "darkened":
        image = image.point(lambda level: level // int(amount))
    elif kind == "blurred":
        image = image.filter(ImageFilter.GaussianBlur(int(amount)))
    elif kind == "halved":
        image, box = image.crop((125, 0, 250, 250)), np.array([0.0, 70, 45, 115])
    elif kind == "cropped":
        image, box = image.crop((90, 95, 160, 175)).resize((280, 320)), np.array([0.0, 0, 280, 320])
    elif kind == "masked":
        image.paste((150, 190, 220), (80, 130, 170, 190))
    return Labelled(np.asarray(image), box[None])


CHANGES = ["unchanged", "width 10", "width 16", "rotated 45", "rotated 90", "rotated 180"]
CHANGES += ["darkened 16", "blurred 6", "halved", "cropped", "masked"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowds", type=Path, help="a folder of photos, with boxes.csv")
    parser.add_argument("--yunet", type=Path, help="YuNet's ONNX file, to measure beside the default source")
    parser.add_argument("--lfw", type=Path, help="LFW's folder, to measure each hardship on its test people")
    parser.add_argument("--hog", action="store_true", help="measure HOG too")
    options = parser.parse_args()
    finders: dict[str, Callable[[Array], Array]] = {
        "default": partial(by_lbpcore, YuNetDetector()),
        "deface": by_deface,
    }
    if options.yunet:
        finders["ONNX file"] = partial(by_lbpcore, YuNetDetector(options.yunet))
    if options.hog:
        finders["HOG"] = partial(by_lbpcore, HogDetector())

    def outcomes(name: str, photos: list[Labelled]) -> list[tuple[list[bool], float]]:
        threads = 1 if name == "deface" else None  # Its network keeps its last input.
        return map_parallel(partial(outcome, finders[name]), photos, threads, per_process=1)

    photos = read_crowds(options.crowds)
    turned = list(map(profiles, photos))
    for name in finders:
        report_crowds(name, photos, turned, outcomes(name, photos))
    if options.lfw:
        paths = lfw.image_paths(options.lfw, lfw.read_people(options.lfw / "peopleDevTest.txt"))
        for change in CHANGES:
            photos = [changed(change, path) for path in paths[:: len(paths) // _LFW_FACES][:_LFW_FACES]]
            rates = {name: np.mean([each[0] for each in outcomes(name, photos)]) for name in ("default", "deface")}
            print(json.dumps({"change": change} | rates), flush=True)


if __name__ == "__main__":
    main()
