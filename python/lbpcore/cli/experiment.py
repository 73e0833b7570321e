"""`lbpcore experiment`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.reporting import announce, on_terminal

_lfw = click.option("--lfw", type=options.FOLDER, required=True, help="The folder with LFW's lists and its lfw folder.")


@click.group()
def experiment() -> None:
    """Run a paper's experiments on LFW."""


@experiment.command()
@_lfw
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-inversion", help="The folder for results.")
@click.option("--size", type=click.IntRange(8, 128), default=32, help="The faces' side. The paper uses 32, 64 and 128.")
@click.option("--validation", is_flag=True, help="Score on a fifth of the training people, to choose settings.")
@options.dictionary_settings
@options.common
def inversion(
    lfw: Path,
    output: Path,
    size: int,
    validation: bool,
    threads: int | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a coupled dictionary, and score it with the right key, wrong keys and each sparsity."""
    from lbpcore.cli.outputs import check_writable
    from lbpcore.experiments.inversion import OUTPUTS, read_faces, report, run

    for name in OUTPUTS:
        check_writable(output / name, force)
    model = options.dictionary_from(settings, threads)
    results = run(read_faces(lfw, size, validation, threads, on_terminal()), model, output)
    announce(results, as_json, *report(results).splitlines(), "", f"Wrote {', '.join(OUTPUTS)} to {output}")


@experiment.command()
@_lfw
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
    """Score LBP-Faces on Views 1 and 2, beside plain LBP and Eigenfaces."""
    from lbpcore.cli.outputs import check_writable
    from lbpcore.experiments.lfw_faces import default_cache
    from lbpcore.experiments.results import RESULT_FILES, write_results
    from lbpcore.experiments.verification import read_protocol, run
    from lbpcore.experiments.verification_report import PICTURES, draw, figure_class, report
    from lbpcore.verification.lbp_faces import LBPFaces

    names = (*RESULT_FILES, *PICTURES)
    for name in names:
        check_writable(output / name, force)
    figure_class()  # A missing extra should not wait for the end.
    protocol = read_protocol(
        lfw, options.detector_from(detector_name), cluster_all, cache or default_cache(), threads, on_terminal()
    )
    results = run(protocol, LBPFaces(**settings, n_threads=threads), on_terminal())
    write_results(output, results, report(results))
    draw(results, output)
    announce(results, as_json, *report(results).splitlines(), "", f"Wrote {', '.join(names)} to {output}")
