"""`lbpcore train dictionary` and `train inverter`."""

from pathlib import Path
from typing import Any, get_args

import click

from lbpcore.cli import options
from lbpcore.cli.batches import finish, new_batch
from lbpcore.cli.models import dictionary_from
from lbpcore.cli.train import common
from lbpcore.inversion.neural.runner import Source
from lbpcore.workflows.training_inverters import FALLBACK_SIZE, LARGEST_OWN_SIZE, train_dictionary, train_network


@click.command()
@click.argument("folder", metavar="FOLDER|FACES.npy", type=click.Path(exists=True, path_type=Path))
@common.output
@click.option("--memory-limit", metavar="2GB", help="The most working memory. Beyond it, faces are read in blocks.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers can all read FACES.npy.")
@common.checkpoint_every
@click.option(
    "--size",
    type=options.SIDE,
    help=f"Resize each face's central square to this side. By default, faces that share one size of at most "
    f"{LARGEST_OWN_SIZE} pixels keep it, and others become {FALLBACK_SIZE}.",
)
@options.dictionary_settings
@options.common
def dictionary(
    folder: Path,
    output: Path,
    size: int | None,
    scheduler: str | None,
    checkpoint_every: float,
    threads: int | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn a coupled dictionary from aligned faces, for `lbpcore invert --model`.

    They are the images in FOLDER, or an array from `lbpcore pack`, which need not fit in memory.
    """
    batch, model = new_batch(threads), dictionary_from(settings, threads)
    count, height, width = train_dictionary(
        folder, output, model, batch, size=size, scheduler=scheduler, checkpoint_every=checkpoint_every, force=force
    )
    atoms = len(model.glyph_atoms_)
    finish(
        batch,
        {
            "model": str(output),
            "faces": count,
            "height": height,
            "width": width,
            "atoms": atoms,
            "rmse": model.errors_.tolist(),
        },
        as_json,
        f"Wrote {output}: {atoms} atoms from {count} faces of {width}x{height}",
    )


@click.command()
@common.folder
@common.output
@common.people
@click.option(
    "--source",
    type=click.Choice(get_args(Source)),
    default="codes",
    help="What it inverts: glyphs, for `lbpcore invert`, or LBPH histograms, for `lbpcore audit`.",
)
@click.option("--start", type=options.FILE, help="An earlier model, to refine more gently.")
@click.option("--steps", type=options.POSITIVE, default=12_000, help="Each takes about a quarter of a second.")
@common.checkpoint_every
@options.seed
@options.common
def inverter(folder: Path, output: Path, steps: int, threads: int | None, as_json: bool, **settings: Any) -> None:
    """Train a neural inverter on photos with a face in the middle, for use as --model."""
    batch = new_batch(threads)
    count, losses = train_network(folder, output, batch, steps=steps, **settings)
    result = {"model": str(output), "photos": count, "losses": losses}
    finish(batch, result, as_json, f"Wrote {output}: {steps} steps on {count} photos")
