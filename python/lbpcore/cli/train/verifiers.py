"""`lbpcore train verifier` and `train lbp-faces`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch
from lbpcore.cli.reporting import on_terminal
from lbpcore.cli.train import common


@click.command("lbp-faces")
@common.folder
@common.output
@options.lbp_faces_settings
@click.option("--illumination", is_flag=True, help="Normalise the lighting first.")
@click.option("--learn-weights", is_flag=True, help="Weigh the components by how well they tell people apart.")
@click.option("--pairs", type=options.POSITIVE, default=3000, help="The most pairs of each kind to draw.")
@options.common
def lbp_faces(
    folder: Path,
    output: Path,
    detector_name: str,
    pairs: int,
    threads: int | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn an LBP-Faces verifier from photos in a subfolder for each person.

    Pairs from the subfolders set the threshold. Photos at the top of FOLDER only help to form the clusters.
    """
    from lbpcore.io.people import draw_pairs, read_people_folder
    from lbpcore.models import save
    from lbpcore.verification.lbp_faces import LBPFaces

    people = read_people_folder(folder)
    common.check_output(output, force, people)
    if len(people) < settings["n_clusters"]:
        raise ValueError(f"{folder} has {len(people)} photos, too few for --clusters {settings['n_clusters']}")
    batch = Batch(threads)
    faces = batch.aligned(list(people), choices.detector_from(detector_name))
    if not faces:
        raise ValueError(f"no face was found in {folder}")
    named = {place: person for place, path in enumerate(faces) if (person := people[path]) is not None}
    model = LBPFaces(**settings, n_threads=threads, progress=on_terminal())
    if 1 < len(set(named.values())) < len(named):
        drawn = draw_pairs(list(named.values()), pairs, settings["random_state"])
        model.fit(list(faces.values()), np.array(list(named))[drawn.indices], drawn.same)
        outcome = f"a threshold of {model.threshold_:.3f} from {len(drawn.same)} pairs"
    else:
        model.fit(list(faces.values()))
        outcome = "no threshold, which needs two people's subfolders and two photos in one"
    save(model, output)
    result = {"model": str(output), "faces": len(faces), "threshold": model.threshold_}
    batch.finish(result, as_json, f"Wrote {output}: {len(faces)} faces, and {outcome}")


@click.command()
@common.folder
@common.output
@common.people
@click.option("--components", type=options.POSITIVE, default=384, help="The length of a template.")
@options.seed
@options.common
def verifier(
    folder: Path,
    output: Path,
    people: Path | None,
    components: int,
    random_state: int,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Learn a face verifier from photos in a subfolder for each person. It takes thousands to match the bundled one.

    Photos at the top of FOLDER only show what faces look like.
    """
    from lbpcore.io import lfw
    from lbpcore.io.people import read_people_folder
    from lbpcore.models import save
    from lbpcore.verification.face_verifier import FaceVerifier

    listed = lfw.image_paths(folder, lfw.read_people(people)) if people else []
    names = {path: path.parent.name for path in listed} or read_people_folder(folder)
    common.check_output(output, force, names)
    batch = Batch(threads)
    faces = batch.aligned(list(names), choices.detector_from("hog"))
    if not faces:
        raise ValueError(f"no face was found in {folder}")
    model = FaceVerifier(components, n_threads=threads, progress=on_terminal())
    model.fit_people(list(faces.values()), np.array([names[path] for path in faces], object), random_state)
    if model.threshold_ is None:
        raise ValueError(f"{folder} has too few people to set a threshold on some that training left out")
    save(model, output)
    far = model.false_accept_rate(model.threshold_)
    result = {"model": str(output), "faces": len(faces), "threshold": model.threshold_, "far": far}
    outcome = f"a threshold of {model.threshold_:.3f}, which accepts {far:.1%} of its held-out pairs of two people"
    batch.finish(result, as_json, f"Wrote {output}: {len(faces)} faces, and {outcome}")
