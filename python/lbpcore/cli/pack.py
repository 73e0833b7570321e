"""`lbpcore pack`."""

from pathlib import Path

import click

from lbpcore.cli import options
from lbpcore.cli.batches import finish, new_batch
from lbpcore.workflows.packing import pack_faces


@click.command()
@click.argument("folder", type=options.FOLDER)
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help="The .npy file.")
@click.option("--size", type=options.SIDE, default=32, help="Each face's side.")
@click.option(
    "--detect", is_flag=True, help="Crop the main face, and not the central square, of each photo over 128 pixels."
)
@options.common
def pack(folder: Path, output: Path, size: int, detect: bool, threads: int | None, force: bool, as_json: bool) -> None:
    """Turn a folder of photos into one array of grey faces, which `lbpcore train dictionary` can stream."""
    batch = new_batch(threads)
    count = pack_faces(folder, output, size, detect, force, batch)
    result = {"output": str(output), "faces": count, "size": size}
    finish(batch, result, as_json, f"Wrote {output}: {count} faces of {size}x{size}")
