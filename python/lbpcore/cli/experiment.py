"""`lbpcore experiment`."""

from pathlib import Path
from typing import Any, get_args

import click

from lbpcore.cli import options
from lbpcore.cli.batches import finish, new_batch
from lbpcore.cli.detectors import detector_from
from lbpcore.cli.models import dictionary_from
from lbpcore.cli.reporting import announce
from lbpcore.inversion.inverter import Method
from lbpcore.verification.lbp_faces import LBPFaces
from lbpcore.workflows.experiments import VERIFICATION_OUTPUTS, run_inversion, run_verification

_LFW = "The folder with LFW's lists and its lfw folder."


@click.group()
def experiment() -> None:
    """Run a paper's experiments."""


@experiment.command()
@click.option("--lfw", type=options.FOLDER, help=_LFW)
@click.option("--people", type=options.FOLDER, help="Your own photos in place of LFW, in a subfolder for each person.")
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-inversion", help="The folder for results.")
@click.option(
    "--size",
    "sizes",
    type=click.IntRange(8, 128),
    multiple=True,
    default=(32, 64, 128),
    help="The faces' side; may be repeated. Wrong keys are tried at the first.",
)
@click.option("--skip", type=click.Choice(get_args(Method)), multiple=True, help="Leave an inverter out.")
@click.option("--matcher", type=options.FOLDER, help="For Table 4: the folder with the weights of dlib's ResNet.")
@click.option("--matcher-photos", type=click.IntRange(2), default=2, help="The most of each person that it sees.")
@click.option("--validation", is_flag=True, help="Score on a fifth of LFW's training people, to choose settings.")
@options.dictionary_settings
@options.common
def inversion(
    lfw: Path | None,
    people: Path | None,
    output: Path,
    sizes: tuple[int, ...],
    skip: tuple[Method, ...],
    matcher: Path | None,
    matcher_photos: int,
    validation: bool,
    threads: int | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Score the three inverters, with the right key and wrong ones, by fidelity and by face matching."""
    batch = new_batch(threads)
    results, report = run_inversion(
        output,
        dictionary_from(settings, threads),
        batch,
        lfw=lfw,
        people=people,
        validation=validation,
        sizes=sizes,
        skip=skip,
        matcher=matcher,
        matcher_photos=matcher_photos,
        force=force,
    )
    finish(batch, results, as_json, *report.splitlines(), "", f"Wrote the results and pictures to {output}")


@experiment.command()
@click.option("--lfw", type=options.FOLDER, required=True, help=_LFW)
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-verification", help="The folder for results.")
@click.option("--cluster-all", is_flag=True, help="Cluster every image, test images too, as the paper did.")
@click.option("--cache", type=options.ANY_PATH, help="The folder for aligned faces.  [default: ~/.cache/lbpcore]")
@options.lbp_faces_settings
@options.common
def verification(
    lfw: Path,
    output: Path,
    cluster_all: bool,
    cache: Path | None,
    detector_name: str,
    threads: int | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Score FaceVerifier and LBP-Faces on Views 1 and 2, beside plain LBP and Eigenfaces."""
    model, detector = LBPFaces(**settings, n_threads=threads), detector_from(detector_name)
    results, report = run_verification(
        output, model, new_batch(threads), lfw=lfw, detector=detector, cluster_all=cluster_all, cache=cache, force=force
    )
    announce(results, as_json, *report.splitlines(), "", f"Wrote {', '.join(VERIFICATION_OUTPUTS)} to {output}")
