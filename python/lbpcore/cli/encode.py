"""`lbpcore encode`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import destination, finish_files, new_batch
from lbpcore.cli.patterns import check_volume_options, patterns_from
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
    spacing: list[float] | None,
    skip_existing: bool,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Turn images, or folders of them, into LBP glyphs. With --cube, turn volumes into .npy files of codes."""
    pattern, *others = patterns_from(**shape)
    if others:
        raise click.UsageError("a glyph has one scale, so give --points and --radius once")
    check_volume_options(pattern.ndim, size, spacing)
    batch = new_batch(threads)
    done = encode_files(images, destination(output, force, skip_existing), pattern, border, size, spacing, batch)
    finish_files(batch, {task: {} for task in done}, "glyph", output, as_json)
