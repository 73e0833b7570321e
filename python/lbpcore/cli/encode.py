"""`lbpcore encode`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import destination, finish_files, new_batch
from lbpcore.cli.patterns import pattern_from
from lbpcore.descriptors.codes import Border
from lbpcore.workflows.encoding import encode_files


@click.command()
@click.argument("images", type=options.ANY_PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help=options.FILE_OR_FOLDER)
@options.coding
@options.skip_existing
@options.common
def encode(
    images: tuple[Path, ...],
    output: Path,
    border: Border,
    size: int | None,
    skip_existing: bool,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Turn images, or folders of them, into LBP glyphs."""
    batch = new_batch(threads)
    done = encode_files(images, destination(output, force, skip_existing), pattern_from(**shape), border, size, batch)
    finish_files(batch, {task: {} for task in done}, "glyph", output, as_json)
