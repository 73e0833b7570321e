"""`lbpcore features`."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from lbpcore.cli import options
from lbpcore.cli.batches import counted, finish, new_batch
from lbpcore.cli.patterns import check_volume_options, patterns_from
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.orthogonal_planes import in_three_planes
from lbpcore.descriptors.variants import Variant
from lbpcore.io.features import Recipe
from lbpcore.workflows.describing import write_features

_EXISTING = click.Path(exists=True, path_type=Path)
_COMPANION = "One file for all, or a folder with a file of the same name for each."


def _parse_grid(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is not None and not re.fullmatch(r"\s*\d+(\s*[xX,]\s*\d+){0,2}\s*", text):
        raise click.BadParameter("it must be rows and columns, such as 8x8, or for volumes 2x4x4")
    return None if text is None else tuple(map(int, re.findall(r"\d+", text)))


@click.command()
@click.argument("source", type=_EXISTING)
@click.option(
    "-o", "--output", type=options.ANY_PATH, required=True, help="An .npz file, or a .csv file with named columns."
)
@options.coding
@click.option("--top", is_flag=True, help="Read volumes, and lay the pattern in their three planes: LBP-TOP.")
@click.option("--variant", type=click.Choice(get_args(Variant)), default="lbp")
@click.option("--threshold", type=click.FloatRange(0), help="For ltp.  [default: 5 of 255]")
@click.option(
    "--grid",
    callback=_parse_grid,
    metavar="ROWSxCOLUMNS",
    help="1x1 is the whole image.  [default: 8x8, and a volume whole]",
)
@click.option("--mask", type=_EXISTING, help=f"Count only where it is not 0. {_COMPANION}")
@click.option("--labels", type=_EXISTING, help=f"Describe each numbered region, in place of a grid. {_COMPANION}")
@click.option("--normalize", type=click.Choice(["l1", "l2", "sqrt", "none"]), default="l1", help="For each cell.")
@options.sealing_key
@options.common
def features(
    source: Path,
    output: Path,
    top: bool,
    variant: Variant,
    threshold: float | None,
    grid: Any,
    mask: Path | None,
    labels: Path | None,
    normalize: Any,
    border: Border,
    size: int | None,
    spacing: list[float] | None,
    key: str | None,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Write the LBP histograms of an image or a volume, or of each below a folder, with their file names.

    Repeat --points and --radius for several scales. A volume is a TIFF file of several pages, .npy or NIfTI.

    Faces can be rebuilt from histograms, unless --key seals the file. `lbpcore.load_features` opens either kind.
    """
    if top and shape["cube"]:
        raise click.UsageError("give either --top or --cube")
    if (labels and grid) or (size and (mask or labels)):
        raise click.UsageError("--labels takes the place of --grid, and --size fits neither --labels nor --mask")
    patterns = in_three_planes(patterns_from(**shape)) if top else patterns_from(**shape)
    check_volume_options(ndim := patterns[0].ndim, size, spacing)
    grid = grid or ((1,) if labels or ndim == 3 else (8,))
    grid = grid * ndim if len(grid) == 1 else grid
    recipe = Recipe(patterns, grid, normalize, border, size, variant, threshold, spacing, labels is not None)
    batch = new_batch(threads)
    count, cells, bins = write_features(source, output, recipe, batch, mask=mask, labels=labels, key=key, force=force)
    result = {"output": str(output), "images": count, "cells": cells, "bins": bins}
    parts = f"{bins} bins for each label" if labels else f"{counted(cells, 'cell')} of {bins} bins"
    finish(
        batch, result, as_json, f"Wrote {output}: {counted(count, 'volume' if ndim == 3 else 'image')}, with {parts}"
    )
