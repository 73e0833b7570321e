"""`lbpcore experiment`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.reporting import announce, on_terminal


@click.group()
def experiment() -> None:
    """Run a paper's experiments on LFW."""


@experiment.command()
@click.option("--lfw", type=options.FOLDER, required=True, help="The folder with LFW's lists and its lfw folder.")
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
