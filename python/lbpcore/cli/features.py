"""`lbpcore features`."""

import re
from pathlib import Path
from typing import Any

import click
import numpy as np

from lbpcore._arguments import Array
from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch, apply_to_image
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.histograms import lbp_histograms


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
@options.common
def features(
    folder: Path,
    output: Path,
    grid: tuple[int, int],
    normalize: Any,
    border: Border,
    size: int | None,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Write the LBP histograms of every image below a folder, with their file names."""
    from lbpcore._runtime import require_memory
    from lbpcore.cli.outputs import check_writable
    from lbpcore.images.reading import IMAGE_SUFFIXES
    from lbpcore.storage.files import atomic_write, find_files

    if output.suffix.lower() != ".npz":
        raise click.UsageError(f"{output} must end in .npz")
    check_writable(output, force)
    pattern = choices.pattern_from(**shape)
    cells, bins = lbp_histograms(np.empty((0, 1, 1)), pattern, grid).shape[1:]  # Bad settings fail here, once.
    paths = find_files(folder, IMAGE_SUFFIXES)
    require_memory(8 * len(paths) * cells * bins, f"holding the histograms of {len(paths)} images")

    def describe(pixels: Array) -> Array:
        return lbp_histograms(pixels, pattern, grid, normalize=normalize, border=border, n_threads=1)

    batch = Batch(threads)
    found = batch.each("Counting", lambda path: apply_to_image(describe, path, size), paths)
    if not found:
        raise ValueError(f"no image in {folder} gave histograms")
    with atomic_write(output) as file:
        np.savez(file, histograms=list(found.values()), files=[path.relative_to(folder).as_posix() for path in found])
    batch.finish(
        {"output": str(output), "images": len(found), "cells": cells, "bins": bins},
        as_json,
        f"Wrote {output}: {len(found)} images, each with {cells} cells of {bins} bins",
    )
