"""The faces that the inversion experiment trains and scores on: LFW's, or a user's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._parallel import map_files
from lbpcore.faces import detect
from lbpcore.faces.photos import grey_photo
from lbpcore.images.resizing import fit_square
from lbpcore.io import lfw


@dataclass(frozen=True)
class Faces:
    train: list[Array]
    test: list[Array]
    people: list[str]
    """Of each test face."""
    split: str

    def at_size(self, size: int) -> tuple[Array, Array]:
        train, test = (np.array([fit_square(face, size) for face in part]) for part in (self.train, self.test))
        return train, test


def read_lfw(root: Path, validation: bool, n_threads: int | None, progress: bool) -> Faces:
    """The development people. `validation` tests on every fifth training person, and reads no test person."""
    train = lfw.read_people(root / "peopleDevTrain.txt")
    if validation:
        test = {name: train.pop(name) for name in list(train)[::5]}
    else:
        test = lfw.read_people(root / "peopleDevTest.txt")
    if shared := sorted(train.keys() & test.keys()):
        raise ValueError(f"{shared[0]} is among both the training and the test people in {root}")
    train_paths, test_paths = lfw.image_paths(root, train), lfw.image_paths(root, test)
    faces = map_files(lfw.read_face, train_paths + test_paths, n_threads, progress, "Reading")
    people = [name for name, _ in lfw.images_of(test)]
    return Faces(faces[: len(train_paths)], faces[len(train_paths) :], people, "validation" if validation else "test")


def crop_face(path: Path) -> Array:
    """The most prominent face, framed as the protocol frames LFW's. A picture no larger than that is a crop already."""
    grey = grey_photo(path)
    side = lfw.CROP[2]
    if max(grey.shape) <= side:
        return grey
    if not (found := detect(grey)):
        raise ValueError(f"no face was found in {path}")
    box = found[0].box
    scale = np.sqrt(box[2] * box[3]) / lfw.USUAL_BOX[2]
    x, y = (round(box[axis] + (lfw.CROP[axis] - lfw.USUAL_BOX[axis]) * scale) for axis in (0, 1))
    width = round(side * scale)
    return fit_square(np.asarray(Image.fromarray(grey).crop((x, y, x + width, y + width))), min(side, width))


def split_people(faces: Mapping[Path, Array], people: Mapping[Path, str | None]) -> Faces:
    """Every third person, in the order of their names, is for testing. Photos of nobody in particular train."""
    tested = set(sorted({person for path in faces if (person := people[path])})[::3])
    train = [face for path, face in faces.items() if people[path] not in tested]
    test = {path: str(people[path]) for path in faces if people[path] in tested}
    return Faces(train, [faces[path] for path in test], list(test.values()), "test")
