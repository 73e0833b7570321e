"""`lbpcore train dictionary` and `train inverter`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
import numpy as np

from lbpcore._arguments import Array
from lbpcore._extras import import_extra
from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch
from lbpcore.cli.reporting import on_terminal
from lbpcore.cli.train import common

_LARGEST_OWN_SIZE = 128
_FALLBACK_SIZE = 32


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
    f"{_LARGEST_OWN_SIZE} pixels keep it, and others become {_FALLBACK_SIZE}.",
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
    from lbpcore.images.reading import IMAGE_SUFFIXES
    from lbpcore.io.packed import map_array, spread_array
    from lbpcore.models import save
    from lbpcore.storage.files import find_files

    if size and folder.is_file():
        raise click.UsageError("--size is for a folder; give it to `lbpcore pack`")
    if scheduler and folder.is_dir():
        raise click.UsageError("--scheduler is for an array from `lbpcore pack`")
    paths = find_files(folder, IMAGE_SUFFIXES) if folder.is_dir() else [folder]
    common.check_output(output, force, paths)
    model = choices.dictionary_from(settings, threads)
    batch = Batch(threads)
    faces = _read_faces(paths, size, batch) if folder.is_dir() else (spread_array if scheduler else map_array)(folder)
    if folder.is_dir() and len(faces) == 0:
        raise ValueError(f"no image in {folder} can be read")
    if faces.dtype.kind not in "buif" or faces.ndim != 3:
        raise ValueError(
            f"{folder} holds {faces.dtype} of shape {faces.shape}, not grey faces of (count, height, width)"
        )
    cluster = (
        import_extra("distributed", "dask", "Training on a cluster").Client(scheduler) if scheduler else nullcontext()
    )
    with cluster, common.resumable(output, checkpoint_every) as checkpoint:
        save(model.fit(faces, checkpoint=checkpoint), output)
    count, height, width = faces.shape
    atoms = len(model.glyph_atoms_)
    batch.finish(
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
@click.option("--start", type=options.FILE, help="An earlier model, to refine more gently.")
@click.option("--steps", type=options.POSITIVE, default=12_000, help="Each takes about a quarter of a second.")
@common.checkpoint_every
@options.seed
@options.common
def inverter(
    folder: Path,
    output: Path,
    people: Path | None,
    start: Path | None,
    steps: int,
    checkpoint_every: float,
    random_state: int,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Train the neural inverter on photos with a face in the middle, for `lbpcore invert --model`."""
    from lbpcore.images.reading import IMAGE_SUFFIXES
    from lbpcore.inversion.neural.crops import read_training_photo
    from lbpcore.io import lfw
    from lbpcore.storage.files import atomic_write, find_files

    if output.suffix.lower() != ".onnx":
        raise click.UsageError(f"{output} must end in .onnx")
    paths = lfw.image_paths(folder, lfw.read_people(people)) if people else find_files(folder, IMAGE_SUFFIXES)
    common.check_output(output, force, paths)
    for package in ("torch", "onnxscript"):
        import_extra(package, "train", "training the neural inverter")
    from lbpcore.inversion.neural import network_file, training

    choices.inverter_from("neural", start, threads)
    first = network_file.from_onnx(start.read_bytes()) if start else None
    batch = Batch(threads)
    photos = list(batch.each("Reading", read_training_photo, paths).values())
    if not photos:
        raise ValueError(f"no image in {folder} can be read")
    with common.resumable(output, checkpoint_every) as checkpoint:
        network, losses = training.train(photos, first, steps, random_state, threads, on_terminal(), checkpoint)
        with atomic_write(output, durable=True) as file:
            file.write(network_file.to_onnx(network))
    result = {"model": str(output), "photos": len(photos), "losses": losses}
    batch.finish(result, as_json, f"Wrote {output}: {steps} steps on {len(photos)} photos")


def _read_faces(paths: list[Path], size: int | None, batch: Batch) -> Array:
    """One array of faces: uint8 if every file is, and else uint16."""
    from lbpcore.images.reading import read_grey
    from lbpcore.images.resizing import fit_square

    def read(path: Path) -> Array:
        pixels = read_grey(path)
        if pixels.dtype not in (np.uint8, np.uint16):
            raise ValueError(f"{path} has {pixels.dtype} pixels, whose white is unknown; save it with 8 or 16 bits")
        return fit_square(pixels, size or _FALLBACK_SIZE) if size or max(pixels.shape) > _LARGEST_OWN_SIZE else pixels

    faces = list(batch.each("Reading", read, paths).values())
    if len({face.shape for face in faces}) > 1:
        faces = [fit_square(face, _FALLBACK_SIZE) for face in faces]
    if len({face.dtype for face in faces}) > 1:
        faces = [face * np.uint16(257) if face.dtype == np.uint8 else face for face in faces]
    return np.array(faces)
