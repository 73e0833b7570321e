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
@click.option("--faces", type=options.FOLDER, help="Photos of other people to learn from, where no network serves.")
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
    nearest, rate = sum(found.nearest) / len(faces), sum(found.accepted) / len(faces)
    finish(
        batch,
        {"report": str(output / REPORT), "nearest": nearest, "accepted": rate, "chance": found.chance, "faces": faces},
        as_json,
        f"Rebuilt {counted(len(faces), 'face')}.",
        f"The file's own matcher finds {nearest:.0%} most like their own person, and accepts {rate:.0%}.",
        f"Report: {output / REPORT}",
    )
