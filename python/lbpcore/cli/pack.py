"""`lbpcore pack`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from lbpcore._arguments import Array
from lbpcore._parallel import FACES_FOR_A_PROCESS
from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch

_BYTES_AT_ONCE = 2**27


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
    from lbpcore.cli.outputs import check_writable
    from lbpcore.images.reading import IMAGE_SUFFIXES
    from lbpcore.io.packed import write_packed
    from lbpcore.storage.files import find_files

    if output.suffix.lower() != ".npy":
        raise click.UsageError(f"{output} must end in .npy")
    check_writable(output, force)
    paths, batch = find_files(folder, IMAGE_SUFFIXES), Batch(threads)
    if detect:
        choices.detector_from("hog")

    def faces() -> Iterator[Array]:
        step = max(1, _BYTES_AT_ONCE // size**2)
        for first in range(0, len(paths), step):
            part = paths[first : first + step]
            yield from batch.each("Packing", partial(_face, size, detect), part, FACES_FOR_A_PROCESS * detect).values()

    count = write_packed(output, faces(), size)
    batch.finish(
        {"output": str(output), "faces": count, "size": size},
        as_json,
        f"Wrote {output}: {count} faces of {size}x{size}",
    )


def _face(size: int, detect: bool, path: Path) -> Array:
    from lbpcore.experiments.inversion_faces import crop_face
    from lbpcore.faces.photos import grey_photo
    from lbpcore.images.resizing import fit_square

    return fit_square(crop_face(path) if detect else grey_photo(path), size)
