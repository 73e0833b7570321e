"""`lbpcore train`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from lbpcore._arguments import Array
from lbpcore.cli import options
from lbpcore.cli.batch import Batch

_LARGEST_OWN_SIZE = 128
_FALLBACK_SIZE = 32


@click.group()
def train() -> None:
    """Train a model on a folder of images."""


@train.command()
@click.argument("folder", type=options.FOLDER)
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help="The model file.")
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
    threads: int | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn a coupled dictionary from aligned faces, for `lbpcore invert --model`."""
    from lbpcore.cli.outputs import check_writable
    from lbpcore.io.files import find_files
    from lbpcore.io.images import IMAGE_SUFFIXES
    from lbpcore.models import save

    check_writable(output, force)
    paths = find_files(folder, IMAGE_SUFFIXES)
    if output.exists() and any(output.samefile(path) for path in paths if path.exists()):
        raise ValueError(f"{output} is an input, and would be overwritten; name another output")
    model = options.dictionary_from(settings, threads)
    batch = Batch(threads)
    faces = _read_faces(paths, size, batch)
    if len(faces) == 0:
        raise ValueError(f"no image in {folder} can be read")
    model.fit(faces)
    output.parent.mkdir(parents=True, exist_ok=True)
    save(model, output)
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


def _read_faces(paths: list[Path], size: int | None, batch: Batch) -> Array:
    """One array of faces: uint8 if every file is, and else uint16."""
    from lbpcore.io.images import fit_square, read_grey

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
