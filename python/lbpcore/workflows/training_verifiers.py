"""Training a verifier on a folder of people."""

from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore.faces import Detector
from lbpcore.io import lfw
from lbpcore.io.people import draw_pairs, people_of
from lbpcore.models import save
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.lbp_faces import LBPFaces
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import check_writable
from lbpcore.workflows.people import align_files


def train_lbp_faces(
    folder: Path, output: Path, model: LBPFaces, batch: Batch, *, detector: Detector, pairs: int, seed: int, force: bool
) -> tuple[int, int]:
    """Fits `model` and saves it. Returns the number of faces, and that of the pairs which set its threshold."""
    people = people_of(batch.photos([folder]), folder)
    check_writable(output, force, people)
    if len(people) < model.n_clusters:
        raise ValueError(f"{folder} has {len(people)} photos, too few for --clusters {model.n_clusters}")
    faces = _faces(folder, list(people), batch, detector)
    named = {index: person for index, path in enumerate(faces) if (person := people[path]) is not None}
    drawn = draw_pairs(list(named.values()), pairs, seed) if 1 < len(set(named.values())) < len(named) else None
    labels = (np.array(list(named))[drawn.indices], drawn.same) if drawn else ()
    save(model.fit(list(faces.values()), *labels), output)
    return len(faces), len(drawn.same) if drawn else 0


def train_verifier(
    folder: Path, output: Path, model: FaceVerifier, batch: Batch, *, people: Path | None, seed: int, force: bool
) -> int:
    """Fits `model` to the folder, or to those in LFW's list of `people`, and saves it. Returns the number of faces."""
    listed = lfw.image_paths(folder, lfw.read_people(people)) if people else []
    names = {path: path.parent.name for path in listed} or people_of(batch.photos([folder]), folder)
    check_writable(output, force, names)
    faces = _faces(folder, list(names), batch, None)
    model.fit_people(list(faces.values()), np.array([names[path] for path in faces], object), seed)
    if model.threshold_ is None:
        raise ValueError(f"{folder} has too few people to set a threshold on some that training left out")
    save(model, output)
    return len(faces)


def _faces(folder: Path, paths: list[Path], batch: Batch, detector: Detector | None) -> dict[Path, Array]:
    if not (faces := align_files(paths, batch, detector)):
        raise ValueError(f"no face was found in {folder}")
    return faces
