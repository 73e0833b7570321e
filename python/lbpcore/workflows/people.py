"""Enrolling and naming the people in files."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lbpcore._arguments import Array
from lbpcore._errors import UsageError
from lbpcore._parallel import FACES_PER_PROCESS, PHOTOS_PER_PROCESS
from lbpcore.faces import Detector, Face, align, detect
from lbpcore.faces.alignment import align_all, align_unambiguous
from lbpcore.faces.detection.search import check_detector
from lbpcore.faces.detection.yunet import given_or_default
from lbpcore.images.drawing import Label, draw_boxes
from lbpcore.images.writing import encode_png
from lbpcore.io.people import people_of
from lbpcore.storage.files import check_not_inputs
from lbpcore.storage.keys import Key, optional_key
from lbpcore.storage.model_state import load_model
from lbpcore.storage.sealed_file import is_sealed
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.gallery import Gallery, Match, checked_name
from lbpcore.verification.lbp_faces import LBPFaces
from lbpcore.verification.verifier import Verifier
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import Destination, Task, check_writable, find_sources, is_signed

_SOFTWARE = "lbpcore identify"


class Enrolment(NamedTuple):
    """What was saved."""

    gallery: Gallery
    added: dict[Path, str]
    removed: Sequence[str]


def load_verifier(path: Path | None) -> Verifier:
    """The bundled one if there is no path."""
    kinds: list[type[Verifier]] = [FaceVerifier, LBPFaces]
    return load_model(path, kinds, "a verifier") if path else FaceVerifier.pretrained()


def with_rates(verifier: Verifier, path: Path | None) -> FaceVerifier:
    """The verifier from this path, once it is clear that it knows its false-accept rates."""
    if not isinstance(verifier, FaceVerifier):
        raise ValueError(f"{path} knows no false-accept rates; this needs a model from `lbpcore train verifier`")
    return verifier


def align_files(paths: Sequence[Path], batch: Batch, detector: Detector | None = None) -> dict[Path, Array]:
    """The most prominent face of each photo that has one."""
    return batch.each("Aligning", partial(align, detector=working_detector(detector)), paths, FACES_PER_PROCESS)


def enroll_files(
    inputs: Sequence[Path],
    path: Path,
    batch: Batch,
    *,
    name: str | None = None,
    face: int | None = None,
    remove: Sequence[str] = (),
    model: Path | None = None,
    key: Key | None = None,
    detector: Detector | None = None,
) -> Enrolment:
    """Removes people from the gallery at `path`, and adds each photo under `name` or else its subfolder's.

    `face` chooses among one photo's faces, by its number from 1 at the left.
    If photos are given and none can be enrolled, nobody is removed either, as they were meant to replace others.
    With a `key`, the file ends up sealed.
    """
    verifier, secret = given_face_verifier(model), optional_key(key)
    gallery = Gallery.load(path, verifier, key=secret) if path.exists() or not inputs else Gallery(verifier)
    people = _by_subfolder(inputs, batch) if name is None else dict.fromkeys(batch.photos(inputs), checked_name(name))
    if face is not None and len(people) != 1:
        raise UsageError("--face is for one photo, as each numbers its faces differently")
    is_to_seal = secret is not None and path.exists() and not is_sealed(path)
    if people or remove or is_to_seal:
        check_writable(path, force=True)
    for each in remove:
        gallery.remove(each)
    faces = {}
    if people:  # Listing and removing need no detector.
        faces = batch.each(
            "Aligning", partial(_face_to_enroll, face, working_detector(detector)), [*people], FACES_PER_PROCESS
        )
    if faces:
        gallery.add_templates([people[file] for file in faces], _templates(gallery, list(faces.values()), batch))
    elif people and remove:
        gallery, remove = Gallery.load(path, verifier, key=secret), ()
    if faces or remove or is_to_seal:
        gallery.save(path, key=secret)
    return Enrolment(gallery, {file: people[file] for file in faces}, remove)


def identify_files(
    inputs: Sequence[Path],
    path: Path,
    batch: Batch,
    *,
    far: float | None = None,
    model: Path | None = None,
    key: Key | None = None,
    detector: Detector | None = None,
    drawings: Destination | None = None,
) -> tuple[Gallery, dict[Path, list[tuple[Face, Match | None]]]]:
    """The gallery at `path`, and what its `identify_all` gives for each photo. `drawings` gets labelled copies."""
    gallery = Gallery.load(path, given_face_verifier(model), key=key)
    gallery.far = far or gallery.far
    sources = find_sources(inputs, [drawings] if drawings else [], partial(is_signed, _SOFTWARE), batch)
    tasks = drawings.plan(inputs, sources, [".png"]) if drawings else []
    check_not_inputs((task.target for task in tasks), [path])
    work = partial(_all_faces, working_detector(detector), batch.threads_for_each(sources))
    found = {}
    for file, (faces, aligned) in batch.each("Searching", work, sources, PHOTOS_PER_PROCESS).items():
        found[file] = list(zip(faces, gallery.search(_templates(gallery, aligned, batch)), strict=True))

    def draw(task: Task) -> None:
        task.check()
        labels = [
            Label(face.box, f"{match.name} ({match.score:.2f})" if match else "unknown", "lime" if match else "red")
            for face, match in found[task.source]
        ]
        task.write(encode_png(draw_boxes(task.source, labels), _SOFTWARE))

    batch.each("Drawing", draw, [task for task in tasks if task.source in found])
    return gallery, found


def from_the_left(faces: Iterable[Face]) -> list[Face]:
    """The order in which the commands number a photo's faces."""
    return sorted(faces, key=lambda face: face.box)


def working_detector(detector: Detector | None) -> Detector:
    """The given or the default one, once it is clear that it runs."""
    check_detector(detector := given_or_default(detector))
    return detector


def _face_to_enroll(number: int | None, detector: Detector, path: Path) -> Array:
    if number is None:
        return align_unambiguous(path, None, detector)
    if number > len(faces := from_the_left(detect(path, detector))):
        raise ValueError(f"{path}: --face names face {number}, but the number found is {len(faces)}")
    return align(path, faces[number - 1])


def _all_faces(detector: Detector, n_threads: int | None, path: Path) -> tuple[list[Face], Array]:
    faces, aligned = align_all(path, detector, n_threads)
    if not faces:
        raise ValueError(f"no face was found in {path}")
    return faces, aligned


def given_face_verifier(path: Path | None) -> FaceVerifier | None:
    """The model at this path, if there is a path."""
    return with_rates(load_verifier(path), path) if path else None


def _by_subfolder(inputs: Sequence[Path], batch: Batch) -> dict[Path, str]:
    people = {}
    for path in inputs:
        for file, person in (people_of(batch.photos([path]), path) if path.is_dir() else {path: None}).items():
            if person is None:
                raise ValueError(f"{file} is in no person's subfolder; give --name")
            people[file] = person
    return people


def _templates(gallery: Gallery, aligned: ArrayLike, batch: Batch) -> Array:
    return np.asarray(gallery.verifier.set_params(n_threads=batch.n_threads).transform(aligned))
