"""Rebuilds the bundled landmarker from LFW, and measures it on unseen people. Run `make landmarker`.

The points are model-labelled: the eyes' corners and the nose by dlib's five-point predictor (CC0), and the mouth's
corners by CenterFace (MIT). Neither teacher is bundled.
"""

import argparse
import importlib
import time
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory

from lbpcore._arguments import Array
from lbpcore.experiments.lfw_faces import central_face
from lbpcore.faces import LANDMARKS, CascadeDetector, Face, HogDetector
from lbpcore.faces.landmark_training import train_landmarker
from lbpcore.faces.landmarks import Landmarker, eye_centres, to_points
from lbpcore.images.reading import read_grey, read_shown
from lbpcore.io import lfw

_CROP = 45  # CenterFace sees the central 160 pixels.


@cache
def _teachers() -> tuple[Any, Any, Any]:
    dlib = importlib.import_module("dlib")
    importlib.import_module("cv2").setNumThreads(1)
    file = "face_recognition_models/models/shape_predictor_5_face_landmarks.dat"
    predictor = dlib.shape_predictor(str(distribution("face_recognition_models").locate_file(file)))
    return dlib, predictor, importlib.import_module("deface.centerface").CenterFace(backend="opencv")


def label(path: Path) -> Array | None:
    """The box and the seven points, or None unless both teachers find the central face and agree on its eyes."""
    dlib, predictor, centerface = _teachers()
    grey = read_grey(path)
    face = central_face(Face(tuple(row[:4]), score=row[4]) for row in HogDetector().scan(grey).tolist())
    _, found = centerface(read_shown(path)[_CROP:-_CROP, _CROP:-_CROP], threshold=0.3)
    if face is None or len(found) == 0:
        return None
    x, y, width, height = map(int, face.box)
    five = np.array([(p.x, p.y) for p in predictor(grey, dlib.rectangle(x, y, x + width - 1, y + height - 1)).parts()])
    corners = five[[2, 3, 1, 0, 4]]
    eyes, others = eye_centres(to_points(corners)), found.reshape(-1, 5, 2) + _CROP
    gaps = np.abs(to_points(others[:, :2]) - eyes).max(axis=1) / abs(eyes[1] - eyes[0])
    return np.concatenate([face.box, corners.ravel(), others[gaps.argmin(), 3:].ravel()]) if gaps.min() < 0.2 else None


def label_all(paths: list[Path]) -> list[Array | None]:
    return list(map(label, paths))


def labelled(paths: list[Path], memory: Memory) -> tuple[list[Array], Array, Array]:
    kept = [(path, row) for path, row in zip(paths, memory.cache(label_all)(paths), strict=True) if row is not None]
    print(f"The teachers labelled {len(kept):,} of {len(paths):,} images.")
    rows = np.array([row for _, row in kept])
    return [read_grey(path) for path, _ in kept], rows[:, :4], to_points(rows[:, 4:].reshape(len(rows), -1, 2))


def report(name: str, model: Landmarker, images: list[Array], boxes: Any, shapes: Array) -> None:
    started = time.perf_counter()
    found = np.array([model.refine(image, model.first_guess(box)) for image, box in zip(images, boxes, strict=True)])
    milliseconds = (time.perf_counter() - started) / len(images) * 1000
    errors = np.abs(found - shapes) / np.abs(np.diff(eye_centres(shapes)))
    median, tail = np.percentile(errors.mean(axis=1), [50, 95])
    print(f"{name}, {len(images):,} faces: median {median:.1%}, 95th percentile {tail:.1%}, {milliseconds:.2f} ms")
    print(
        "  "
        + "; ".join(f"{point} {error:.1%}" for point, error in zip(LANDMARKS, np.median(errors, axis=0), strict=True))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lfw", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, default="python/lbpcore/data/landmarker.safetensors")
    parser.add_argument("--labels", type=Path, default="build/labels", help="where the teachers' labels are kept")
    options = parser.parse_args()
    memory = Memory(options.labels, verbose=0)
    train, test = (
        lfw.image_paths(options.lfw, lfw.read_people(options.lfw / f"peopleDev{part}.txt"))
        for part in ("Train", "Test")
    )
    train_landmarker(*labelled(train, memory)).save(options.output)

    model, (images, boxes, shapes) = Landmarker.load(options.output), labelled(test, memory)
    report("From HOG boxes", model, images, boxes, shapes)
    faces = {
        index: face for index in range(0, len(images), 10) if (face := central_face(CascadeDetector()(images[index])))
    }
    report(
        "From cascade boxes",
        model,
        [images[index] for index in faces],
        [face.box for face in faces.values()],
        shapes[list(faces)],
    )


if __name__ == "__main__":
    main()
