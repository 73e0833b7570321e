"""`lbpcore invert`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import destination, finish_files, new_batch
from lbpcore.cli.patterns import stated_pattern
from lbpcore.descriptors.codes import Border
from lbpcore.inversion.inverter import Method
from lbpcore.workflows.inverting import invert_files


@click.command()
@click.argument("glyphs", type=options.ANY_PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-inverted", help=options.FILE_OR_FOLDER)
@options.inverter
@options.ordering
@click.option("--points", type=click.IntRange(1, 64), help="For a circle's codes: as in `lbpcore encode`.")
@click.option("--radius", type=float, help="As in `lbpcore encode`. A square's is read from the glyph.")
@options.border
@click.option("--nonzero", type=options.POSITIVE, help="A dictionary's atoms for each glyph: four times training's.")
@options.skip_existing
@options.common
def invert(
    glyphs: tuple[Path, ...],
    output: Path,
    method: Method | None,
    model_path: Path | None,
    border: Border,
    nonzero: int | None,
    skip_existing: bool,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Turn glyphs, or folders of them, back into images.

    Without --ordering, each glyph's ordering is read from the glyph itself.
    """
    batch, place, pattern = new_batch(threads), destination(output, force, skip_existing), stated_pattern(**shape)
    done = invert_files(
        glyphs, place, batch, method=method, model=model_path, n_nonzero=nonzero, pattern=pattern, border=border
    )
    finish_files(batch, {task: {"pattern": repr(found)} for task, found in done.items()}, "image", output, as_json)
