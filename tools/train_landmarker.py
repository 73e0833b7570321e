"""Rebuilds the bundled landmarker from LFW, and measures it on unseen people. Run `make landmarker`.

The points are model-labelled, by tools/label_landmarks.py.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore.experiments.lfw_faces import named_face
from lbpcore.faces import LANDMARKS, YuNetDetector
from lbpcore.faces.landmark_training import train_landmarker
from lbpcore.faces.landmarks import Landmarker, eye_centres, to_points
from lbpcore.images.reading import read_grey_bytes
from lbpcore.io import lfw


def labelled(paths: list[Path], labels: dict[str, Array]) -> tuple[list[Array], Array, Array]:
    """The images, boxes and points, where the labels are of the upright face that the detector found."""
    faces = map_parallel(partial(named_face, YuNetDetector()), paths, None)
    kept = [
        (path, face.box, points)
        for path, face in zip(paths, faces, strict=True)
        if face and face.angle == 0 and (points := labels.get(path.name)) is not None
        if abs(points.mean() - face.centre) < 0.25 * face.size
    ]
    print(f"{len(kept):,} of {len(paths):,} images have labels.")
    files, boxes, shapes = zip(*kept, strict=True)
    return list(map(read_grey_bytes, files)), np.array(boxes), np.array(shapes)


def report(model: Landmarker, images: list[Array], boxes: Array, shapes: Array) -> None:
    started = time.perf_counter()
    found = np.array(
        [model.native.in_box(image, x, y, w, h, 0) for image, (x, y, w, h) in zip(images, boxes, strict=True)]
    )
    milliseconds = (time.perf_counter() - started) / len(images) * 1000
    errors = np.abs(found - shapes) / np.abs(np.diff(eye_centres(shapes)))
    median, tail = np.percentile(errors.mean(axis=1), [50, 95])
    print(f"{len(images):,} faces: median {median:.1%}, 95th percentile {tail:.1%}, {milliseconds:.2f} ms")
    for point, error in zip(LANDMARKS, np.median(errors, axis=0), strict=True):
        print(f"  {point}: {error:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("-o", "--output", type=Path, default="python/lbpcore/data/landmarker.safetensors")
    options = parser.parse_args()
    with np.load(options.labels) as file:
        labels = dict(zip(file["names"].tolist(), to_points(file["points"]), strict=True))
    train, test = (
        lfw.image_paths(options.lfw, lfw.read_people(options.lfw / f"peopleDev{part}.txt"))
        for part in ("Train", "Test")
    )
    train_landmarker(*labelled(train, labels)).save(options.output)
    report(Landmarker.load(options.output), *labelled(test, labels))


if __name__ == "__main__":
    main()
