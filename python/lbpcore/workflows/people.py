"""Enrolling and naming the people in files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lbpcore._arguments import Array
from lbpcore._parallel import FACES_PER_PROCESS
from lbpcore.faces import Detector, HogDetector, align
from lbpcore.faces.detection.detectors import check_detector
from lbpcore.io.people import people_of
from lbpcore.storage.model_state import load_model
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.gallery import Gallery, Match, checked_name
from lbpcore.verification.lbp_faces import LBPFaces
from lbpcore.verification.verifier import Verifier
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import check_writable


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
    if paths:
        check_detector(detector or HogDetector())
    return batch.each("Aligning", partial(align, detector=detector), paths, FACES_PER_PROCESS)


def enroll_files(
    inputs: Sequence[Path], path: Path, name: str | None, remove: Sequence[str], model: Path | None, batch: Batch
) -> Enrolment:
    """Removes people from the gallery at `path`, and adds each photo under `name` or else its subfolder's.

    If photos are given and none can be enrolled, nobody is removed either, as they were meant to replace others.
    """
    verifier = _model_for_gallery(model)
    gallery = Gallery.load(path, verifier) if path.exists() or not inputs else Gallery(verifier)
    people = _by_subfolder(inputs, batch) if name is None else dict.fromkeys(batch.photos(inputs), checked_name(name))
    if people or remove:
        check_writable(path, force=True)
    for each in remove:
        gallery.remove(each)
    templates = _templates(gallery, list(people), batch)
    if templates:
        gallery.add_templates([people[file] for file in templates], list(templates.values()))
    elif people or not remove:
        return Enrolment(Gallery.load(path, verifier) if remove else gallery, {}, ())
    gallery.save(path)
    return Enrolment(gallery, {file: people[file] for file in templates}, remove)


def identify_files(
    inputs: Sequence[Path], path: Path, far: float | None, model: Path | None, batch: Batch
) -> tuple[Gallery, dict[Path, Match | None]]:
    """The gallery at `path`, and who it takes each photo's most prominent face for."""
    gallery = Gallery.load(path, _model_for_gallery(model))
    gallery.far = far or gallery.far
    templates = _templates(gallery, batch.photos(inputs), batch)
    return gallery, dict(zip(templates, gallery.search(list(templates.values())), strict=True)) if templates else {}


def _model_for_gallery(path: Path | None) -> FaceVerifier | None:
    return with_rates(load_verifier(path), path) if path else None


def _by_subfolder(inputs: Sequence[Path], batch: Batch) -> dict[Path, str]:
    people = {}
    for path in inputs:
        for file, person in (people_of(batch.photos([path]), path) if path.is_dir() else {path: None}).items():
            if person is None:
                raise ValueError(f"{file} is in no person's subfolder; give --name")
            people[file] = person
    return people


def _templates(gallery: Gallery, paths: Sequence[Path], batch: Batch) -> dict[Path, Array]:
    if not (faces := align_files(paths, batch)):
        return {}
    rows = gallery.verifier.set_params(n_threads=batch.n_threads).transform(list(faces.values()))
    return dict(zip(faces, rows, strict=True))
