"""`lbpcore audit`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import counted, finish, new_batch
from lbpcore.workflows.auditing import REPORT, audit_file


@click.command()
@click.argument("file", type=options.ANY_PATH)
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-audit", help="The folder for the report.")
@click.option("--faces", type=options.FOLDER, help="Photos of other people to learn from. A gallery needs them.")
@click.option("--model", type=options.ANY_PATH, help="From `lbpcore train inverter --source histograms`.")
@options.sealing_key
@options.common
def audit(file: Path, output: Path, threads: int | None, as_json: bool, **settings: Any) -> None:
    """Rebuild the faces in an LBPH model, a file from `lbpcore features` or a gallery, and say how to protect it.

    It writes report.html and a PNG file for each template, which only their owner can read.
    """
    batch = new_batch(threads)
    found = audit_file(file, output, batch, **settings)
    faces = [
        {"name": name, "picture": str(target), "accepted": accepted}
        for name, target, accepted in zip(found.stored.names, found.targets, found.accepted, strict=True)
    ]
    rate = sum(found.accepted) / len(faces)
    finish(
        batch,
        {"report": str(output / REPORT), "accepted": rate, "chance": found.chance, "faces": faces},
        as_json,
        f"Rebuilt {counted(len(faces), 'face')}. The file's own matcher accepts {rate:.0%} of them as their person.",
        f"Report: {output / REPORT}",
    )
