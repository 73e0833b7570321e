"""`lbpcore experiment`."""

from pathlib import Path
from typing import Any, get_args

import click

from lbpcore._parallel import FACES_FOR_A_PROCESS
from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch
from lbpcore.cli.reporting import announce, on_terminal
from lbpcore.inversion.methods import Method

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
    from lbpcore._extras import missing_extra
    from lbpcore.cli.outputs import check_writable
    from lbpcore.experiments import inversion_faces, inversion_report
    from lbpcore.experiments.inversion import run
    from lbpcore.experiments.matchers import DlibResNet
    from lbpcore.experiments.results import new_figure, write_results
    from lbpcore.io.people import read_people_folder
    from lbpcore.storage.onnx_file import runtime

    if (lfw is None) == (people is None) or (people and validation):
        raise click.UsageError("give either --lfw, with or without --validation, or --people")
    for name in inversion_report.OUTPUTS:
        check_writable(output / name, force)
    model = choices.dictionary_from(settings, threads)
    resnet = DlibResNet(matcher, threads, on_terminal()) if matcher else None
    no_network = None if "neural" in skip else missing_extra(lambda: runtime("The neural inverter"))
    no_figure = missing_extra(new_figure)
    methods = [each for each in get_args(Method) if each not in skip and not (each == "neural" and no_network)]

    batch = Batch(threads)
    if lfw:
        faces = inversion_faces.read_lfw(lfw, validation, threads, on_terminal())
    elif people:
        names = read_people_folder(people)
        crops = batch.each("Cropping", inversion_faces.crop_face, list(names), per_process=FACES_FOR_A_PROCESS)
        faces = inversion_faces.split_people(crops, names)
    results, sheets = run(faces, model, list(dict.fromkeys(sizes)), methods, resnet, matcher_photos)
    results["left_out"] = list(filter(None, [no_network, no_figure, None if matcher else "Table 4 needs --matcher"]))
    results["errors"] = batch.errors
    report = inversion_report.report(results)
    write_results(output, results, report)
    inversion_report.draw_sheets(sheets, output)
    if not no_figure:
        inversion_report.draw_curves(results, output)
    batch.finish(results, as_json, *report.splitlines(), "", f"Wrote the results and pictures to {output}")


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
    from lbpcore.cli.outputs import check_writable
    from lbpcore.experiments.lfw_faces import default_cache
    from lbpcore.experiments.results import RESULT_FILES, new_figure, write_results
    from lbpcore.experiments.verification import read_protocol, run
    from lbpcore.experiments.verification_report import PICTURES, draw, report
    from lbpcore.verification.lbp_faces import LBPFaces

    names = (*RESULT_FILES, *PICTURES)
    for name in names:
        check_writable(output / name, force)
    new_figure()  # A missing extra should not wait for the end.
    protocol = read_protocol(
        lfw, choices.detector_from(detector_name), cluster_all, cache or default_cache(), threads, on_terminal()
    )
    results = run(protocol, LBPFaces(**settings, n_threads=threads), on_terminal())
    write_results(output, results, report(results))
    draw(results, output)
    announce(results, as_json, *report(results).splitlines(), "", f"Wrote {', '.join(names)} to {output}")
