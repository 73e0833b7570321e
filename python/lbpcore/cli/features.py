"""`lbpcore features`."""

import re
from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import finish, new_batch
from lbpcore.cli.patterns import pattern_from
from lbpcore.descriptors.codes import Border
from lbpcore.io.features import Recipe
from lbpcore.workflows.encoding import write_features


def _parse_grid(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)(?:\s*[xX,]\s*(\d+))?\s*", text)):
        raise click.BadParameter("it must be rows and columns, such as 8x8")
    return int(match[1]), int(match[2] or match[1])


@click.command()
@click.argument("folder", type=options.FOLDER)
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help="An .npz file of `histograms` and `files`.")
@options.coding
@click.option("--grid", default="8x8", callback=_parse_grid, metavar="ROWSxCOLUMNS", help="1x1 is the whole image.")
@click.option("--normalize", type=click.Choice(["l1", "l2", "sqrt", "none"]), default="l1", help="For each cell.")
@options.sealing_key
@options.common
def features(
    folder: Path,
    output: Path,
    grid: tuple[int, int],
    normalize: Any,
    border: Border,
    size: int | None,
    key: str | None,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Write the LBP histograms of every image below a folder, with their file names.

    Faces can be rebuilt from them, unless --key seals the file. `lbpcore.load_features` opens either kind.
    """
    batch, pattern = new_batch(threads), pattern_from(**shape)
    count, cells, bins = write_features(
        folder, output, Recipe(pattern, grid, normalize, border, size), batch, key=key, force=force
    )
    result = {"output": str(output), "images": count, "cells": cells, "bins": bins}
    finish(batch, result, as_json, f"Wrote {output}: {count} images, each with {cells} cells of {bins} bins")
