"""`lbpcore export`."""

from pathlib import Path

import click

from lbpcore.cli import options
from lbpcore.cli.reporting import announce
from lbpcore.workflows.exporting import export_model


@click.command()
@click.argument("model")
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help="The folder for the files.")
@click.option("--force", is_flag=True, help="Overwrite existing output.")
@options.as_json
def export(model: str, output: Path, force: bool, as_json: bool) -> None:
    """Write a model's arrays as .npy files, and the rest as model.json, for use from C++.

    MODEL is a model's file, or "verifier" for the bundled one. A face verifier is also written whole, as
    verifier.lbpface, which lbpcore::FaceModel reads.
    """
    result = export_model(model, output, force)
    whole = f"{result['face_model']}, " if result["face_model"] else ""
    announce(result, as_json, f"Wrote {whole}model.json and {len(result['arrays'])} arrays to {output}")
