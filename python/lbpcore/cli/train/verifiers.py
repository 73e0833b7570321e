"""`lbpcore train verifier` and `train lbp-faces`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import finish, new_batch
from lbpcore.cli.detectors import detector_from
from lbpcore.cli.reporting import on_terminal
from lbpcore.cli.train import common
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.lbp_faces import LBPFaces
from lbpcore.workflows.training_verifiers import train_lbp_faces, train_verifier


@click.command("lbp-faces")
@common.folder
@common.output
@options.lbp_faces_settings
@click.option("--illumination", is_flag=True, help="Normalise the lighting first.")
@click.option("--learn-weights", is_flag=True, help="Weigh the components by how well they tell people apart.")
@click.option("--poses", "n_poses", type=options.POSITIVE, default=1, help="Find centroids for each turn of the head.")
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
    batch, model = new_batch(threads), LBPFaces(**settings, n_threads=threads, progress=on_terminal())
    detector, seed = detector_from(detector_name), settings["random_state"]
    faces, drawn = train_lbp_faces(folder, output, model, batch, detector=detector, pairs=pairs, seed=seed, force=force)
    if drawn:
        outcome = f"a threshold of {model.threshold_:.3f} from {drawn} pairs"
    else:
        outcome = "no threshold, which needs two people's subfolders and two photos in one"
    result = {"model": str(output), "faces": faces, "threshold": model.threshold_}
    finish(batch, result, as_json, f"Wrote {output}: {faces} faces, and {outcome}")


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
    batch, model = new_batch(threads), FaceVerifier(components, n_threads=threads, progress=on_terminal())
    faces = train_verifier(folder, output, model, batch, people=people, seed=random_state, force=force)
    assert model.threshold_ is not None
    far = model.false_accept_rate(model.threshold_)
    result = {"model": str(output), "faces": faces, "threshold": model.threshold_, "far": far}
    outcome = f"a threshold of at least {model.threshold_:.3f}, which {far:.1%} of its held-out strangers reach"
    finish(batch, result, as_json, f"Wrote {output}: {faces} faces, and {outcome}")
