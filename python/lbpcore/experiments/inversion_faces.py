"""The faces that the inversion experiment trains and scores on: LFW's, or a user's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore._runtime import Progress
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


def read_lfw(root: Path, validation: bool, n_threads: int | None, progress: Progress) -> Faces:
    """The development people. `validation` tests on every fifth training person, and reads no test person."""
    train = lfw.read_people(root / "peopleDevTrain.txt")
    if validation:
        test = {name: train.pop(name) for name in list(train)[::5]}
    else:
        test = lfw.read_people(root / "peopleDevTest.txt")
    if shared := sorted(train.keys() & test.keys()):
        raise ValueError(f"{shared[0]} is among both the training and the test people in {root}")
    train_paths, test_paths = lfw.image_paths(root, train), lfw.image_paths(root, test)
    faces = map_parallel(lfw.read_face, train_paths + test_paths, n_threads, progress, "Reading")
    people = [name for name, _ in lfw.images_of(test)]
    return Faces(faces[: len(train_paths)], faces[len(train_paths) :], people, "validation" if validation else "test")


def split_people(faces: Mapping[Path, Array], people: Mapping[Path, str | None]) -> Faces:
    """Every third person, in the order of their names, is for testing. Photos of nobody in particular train."""
    tested = set(sorted({person for path in faces if (person := people[path])})[::3])
    train = [face for path, face in faces.items() if people[path] not in tested]
    test = {path: str(people[path]) for path in faces if people[path] in tested}
    return Faces(train, [faces[path] for path in test], list(test.values()), "test")
