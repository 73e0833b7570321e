"""`lbpcore scores`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.reporting import announce
from lbpcore.workflows.scoring import OUTPUTS, score_files


@click.command()
@click.argument("genuine", type=options.ANY_PATH)
@click.argument("impostor", type=options.ANY_PATH, required=False)
@click.option("--distances", is_flag=True, help="Lower scores are more alike.")
@click.option("--far", "fars", type=options.RATE, multiple=True, help="A false-accept rate to report; may be repeated.")
@click.option("--column", metavar="NAME|NUMBER", help="The scores' column, where that is unclear.")
@click.option(
    "--failed",
    type=click.Choice(["reject", "skip"]),
    default="reject",
    help="What becomes of a comparison whose score is NaN or blank.",
)
@click.option("-o", "--output", type=options.ANY_PATH, help="A folder for the results and the ROC and DET curves.")
@options.force
@options.as_json
def scores(genuine: Path, impostor: Path | None, output: Path | None, as_json: bool, **settings: Any) -> None:
    """Give the AUC, EER and rates at a FAR, from the scores of pairs of one person and of pairs of two.

    A file has one column, or is CSV, or has bob.measure's four or five columns. One file will do if it says which pairs
    are genuine, as bob.measure's do.
    """
    results, report = score_files(genuine, impostor, output=output, **settings)
    announce(
        results, as_json, *report.splitlines(), *(["", f"Wrote {', '.join(OUTPUTS)} to {output}"] if output else [])
    )
