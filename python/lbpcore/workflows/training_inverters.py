"""Training a dictionary or a network on a folder of faces."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore._errors import UsageError
from lbpcore._extras import import_extra
from lbpcore.images.reading import read_grey
from lbpcore.images.resizing import fit_square
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.inversion.neural.crops import read_training_photo
from lbpcore.inversion.neural.runner import Runner, Source
from lbpcore.io import lfw
from lbpcore.io.packed import dask_array_of
from lbpcore.models import save
from lbpcore.storage.array_file import map_array
from lbpcore.storage.checkpoint import Checkpoint
from lbpcore.storage.files import atomic_write
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import check_suffix, check_writable

LARGEST_OWN_SIZE = 128
FALLBACK_SIZE = 32


def train_dictionary(
    source: Path,
    output: Path,
    model: CoupledDictionary,
    batch: Batch,
    *,
    size: int | None,
    scheduler: str | None,
    checkpoint_every: float,
    force: bool,
) -> tuple[int, ...]:
    """Fits `model` to a folder or a packed array of faces, and saves it. Returns their count, height and width."""
    if size and source.is_file():
        raise UsageError("--size is for a folder; give it to `lbpcore pack`")
    if scheduler and source.is_dir():
        raise UsageError("--scheduler is for an array from `lbpcore pack`")
    paths = batch.photos([source])
    check_writable(output, force, paths)
    faces = _read_faces(paths, size, batch) if source.is_dir() else (dask_array_of if scheduler else map_array)(source)
    if source.is_dir() and len(faces) == 0:
        raise ValueError(f"no image in {source} can be read")
    if faces.dtype.kind not in "buif" or faces.ndim != 3:
        raise ValueError(
            f"{source} holds {faces.dtype} of shape {faces.shape}, not grey faces of (count, height, width)"
        )
    cluster = (
        import_extra("distributed", "dask", "Training on a cluster").Client(scheduler) if scheduler else nullcontext()
    )
    with cluster, _resumable(output, checkpoint_every) as checkpoint:
        save(model.fit(faces, checkpoint=checkpoint), output)
    return tuple(faces.shape)


def train_network(
    folder: Path,
    output: Path,
    batch: Batch,
    *,
    source: Source,
    people: Path | None,
    start: Path | None,
    steps: int,
    checkpoint_every: float,
    random_state: int,
    force: bool,
) -> tuple[int, list[float]]:
    """Trains a network to invert `source`, from the model `start` if any. Returns the photos' count and the losses."""
    check_suffix(output, ".onnx")
    paths = lfw.image_paths(folder, lfw.read_people(people)) if people else batch.photos([folder])
    check_writable(output, force, paths)
    for package in ("torch", "onnxscript"):
        import_extra(package, "train", "training the neural inverter")
    from lbpcore.inversion.neural import network_file, training

    first = None
    if start:
        Runner(source, start)  # It names what is wrong with the file.
        first = network_file.from_onnx(start.read_bytes(), source)
    photos = list(batch.each("Reading", read_training_photo, paths).values())
    if not photos:
        raise ValueError(f"no image in {folder} can be read")
    with _resumable(output, checkpoint_every) as checkpoint:
        network, losses = training.train(
            photos, source, first, steps, random_state, batch.n_threads, batch.progress, checkpoint
        )
        with atomic_write(output, durable=True) as file:
            file.write(network_file.to_onnx(network, source))
    return len(photos), losses


@contextmanager
def _resumable(output: Path, seconds: float) -> Iterator[Checkpoint]:
    """The checkpoint beside `output`. It goes once the block has written the model."""
    path = output.with_name(f"{output.name}.checkpoint")
    yield Checkpoint(path, seconds)
    path.unlink(missing_ok=True)


def _read_faces(paths: list[Path], size: int | None, batch: Batch) -> Array:
    """One array of faces: uint8 if every file is, and else uint16."""

    def read(path: Path) -> Array:
        pixels = read_grey(path)
        if pixels.dtype not in (np.uint8, np.uint16):
            raise ValueError(f"{path} has {pixels.dtype} pixels, whose white is unknown; save it with 8 or 16 bits")
        return fit_square(pixels, size or FALLBACK_SIZE) if size or max(pixels.shape) > LARGEST_OWN_SIZE else pixels

    faces = list(batch.each("Reading", read, paths).values())
    if len({face.shape for face in faces}) > 1:
        faces = [fit_square(face, FALLBACK_SIZE) for face in faces]
    if len({face.dtype for face in faces}) > 1:
        faces = [face * np.uint16(257) if face.dtype == np.uint8 else face for face in faces]
    return np.array(faces)
