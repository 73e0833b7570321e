"""`lbpcore train`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from lbpcore._arguments import Array
from lbpcore._runtime import import_extra
from lbpcore.cli import options
from lbpcore.cli.batch import Batch
from lbpcore.cli.reporting import on_terminal

if TYPE_CHECKING:
    from lbpcore.io.checkpoint import Checkpoint

_LARGEST_OWN_SIZE = 128
_FALLBACK_SIZE = 32

_folder = click.argument("folder", type=options.FOLDER)
_people = click.option("--people", type=options.FILE, help="One of LFW's lists of people. Only their photos are used.")
_checkpoint_every = click.option(
    "--checkpoint-every",
    metavar="SECONDS",
    type=click.FloatRange(0),
    default=30,
    help="How often to write MODEL.checkpoint, from which the same command resumes.",
)
_output = click.option("-o", "--output", type=options.ANY_PATH, required=True, help="The model file.")


@click.group()
def train() -> None:
    """Train a model on a folder of images."""


@train.command()
@click.argument("folder", metavar="FOLDER|FACES.npy", type=click.Path(exists=True, path_type=Path))
@_output
@click.option("--memory-limit", metavar="2GB", help="The most working memory. Beyond it, faces are read in blocks.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers can all read FACES.npy.")
@_checkpoint_every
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
    from lbpcore.io.files import find_files
    from lbpcore.io.images import IMAGE_SUFFIXES
    from lbpcore.io.packed import map_array, spread_array
    from lbpcore.models import save

    if size and folder.is_file():
        raise click.UsageError("--size is for a folder; give it to `lbpcore pack`")
    if scheduler and folder.is_dir():
        raise click.UsageError("--scheduler is for an array from `lbpcore pack`")
    paths = find_files(folder, IMAGE_SUFFIXES) if folder.is_dir() else [folder]
    _check_output(output, force, paths)
    model = options.dictionary_from(settings, threads)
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
    with cluster, _resumable(output, checkpoint_every) as checkpoint:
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


@train.command()
@_folder
@_output
@_people
@click.option("--start", type=options.FILE, help="An earlier model, to refine more gently.")
@click.option("--steps", type=options.POSITIVE, default=12_000, help="Each takes about a quarter of a second.")
@_checkpoint_every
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
    from lbpcore.inversion.crops import read_training_photo
    from lbpcore.io import lfw
    from lbpcore.io.files import atomic_write, find_files
    from lbpcore.io.images import IMAGE_SUFFIXES

    if output.suffix.lower() != ".onnx":
        raise ValueError(f"{output} must end in .onnx")
    paths = lfw.image_paths(folder, lfw.read_people(people)) if people else find_files(folder, IMAGE_SUFFIXES)
    _check_output(output, force, paths)
    for package in ("torch", "onnxscript"):
        import_extra(package, "train", "training the neural inverter")
    from lbpcore.inversion import network_file, neural_training

    options.inverter_from("neural", start, threads)
    first = network_file.from_onnx(start.read_bytes()) if start else None
    batch = Batch(threads)
    photos = list(batch.each("Reading", read_training_photo, paths).values())
    if not photos:
        raise ValueError(f"no image in {folder} can be read")
    with _resumable(output, checkpoint_every) as checkpoint:
        network, losses = neural_training.train(photos, first, steps, random_state, threads, on_terminal(), checkpoint)
        with atomic_write(output, durable=True) as file:
            file.write(network_file.to_onnx(network))
    result = {"model": str(output), "photos": len(photos), "losses": losses}
    batch.finish(result, as_json, f"Wrote {output}: {steps} steps on {len(photos)} photos")


@train.command("lbp-faces")
@_folder
@_output
@options.lbp_faces_settings
@click.option("--illumination", is_flag=True, help="Normalise the lighting first.")
@click.option("--learn-weights", is_flag=True, help="Weigh the components by how well they tell people apart.")
@click.option("--pairs", type=options.POSITIVE, default=3000, help="The most pairs of each kind to draw.")
@options.common
def lbp_faces(
    folder: Path,
    output: Path,
    detector_name: str,
    pairs: int,
    threads: int | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn an LBP-Faces verifier from photos in a subfolder for each person.

    Pairs from the subfolders set the threshold. Photos at the top of FOLDER only help to form the clusters.
    """
    from lbpcore.io.people import draw_pairs, read_people_folder
    from lbpcore.models import save
    from lbpcore.verification.lbp_faces import LBPFaces

    people = read_people_folder(folder)
    _check_output(output, force, people)
    if len(people) < settings["n_clusters"]:
        raise ValueError(f"{folder} has {len(people)} photos, too few for --clusters {settings['n_clusters']}")
    batch = Batch(threads)
    faces = batch.aligned(list(people), options.detector_from(detector_name))
    if not faces:
        raise ValueError(f"no face was found in {folder}")
    named = {place: person for place, path in enumerate(faces) if (person := people[path]) is not None}
    model = LBPFaces(**settings, n_threads=threads, progress=on_terminal())
    if 1 < len(set(named.values())) < len(named):
        drawn = draw_pairs(list(named.values()), pairs, settings["random_state"])
        model.fit(list(faces.values()), np.array(list(named))[drawn.indices], drawn.same)
        outcome = f"a threshold of {model.threshold_:.3f} from {len(drawn.same)} pairs"
    else:
        model.fit(list(faces.values()))
        outcome = "no threshold, which needs two people's subfolders and two photos in one"
    output.parent.mkdir(parents=True, exist_ok=True)
    save(model, output)
    result = {"model": str(output), "faces": len(faces), "threshold": model.threshold_}
    batch.finish(result, as_json, f"Wrote {output}: {len(faces)} faces, and {outcome}")


@train.command()
@_folder
@_output
@_people
@click.option("--components", type=options.POSITIVE, default=384, help="The length of a template.")
@options.seed
@options.common
def verifier(
    folder: Path,
    output: Path,
    people: Path | None,
    components: int,
    random_state: int,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Learn a face verifier from photos in a subfolder for each person. It takes thousands to match the bundled one.

    Photos at the top of FOLDER only show what faces look like.
    """
    from lbpcore.io import lfw
    from lbpcore.io.people import read_people_folder
    from lbpcore.models import save
    from lbpcore.verification.face_verifier import FaceVerifier

    listed = lfw.image_paths(folder, lfw.read_people(people)) if people else []
    names = {path: path.parent.name for path in listed} or read_people_folder(folder)
    _check_output(output, force, names)
    batch = Batch(threads)
    faces = batch.aligned(list(names), options.detector_from("hog"))
    if not faces:
        raise ValueError(f"no face was found in {folder}")
    model = FaceVerifier(components, n_threads=threads, progress=on_terminal())
    model.fit_people(list(faces.values()), np.array([names[path] for path in faces], object), random_state)
    if model.threshold_ is None:
        raise ValueError(f"{folder} has too few people to set a threshold on some that training left out")
    output.parent.mkdir(parents=True, exist_ok=True)
    save(model, output)
    far = model.false_accept_rate(model.threshold_)
    result = {"model": str(output), "faces": len(faces), "threshold": model.threshold_, "far": far}
    outcome = f"a threshold of {model.threshold_:.3f}, which accepts {far:.1%} of its held-out pairs of two people"
    batch.finish(result, as_json, f"Wrote {output}: {len(faces)} faces, and {outcome}")


@contextmanager
def _resumable(output: Path, seconds: float) -> Iterator["Checkpoint"]:
    """The checkpoint beside `output`. It goes once the block has written the model."""
    from lbpcore.io.checkpoint import Checkpoint

    output.parent.mkdir(parents=True, exist_ok=True)
    path = output.with_name(f"{output.name}.checkpoint")
    yield Checkpoint(path, seconds)
    path.unlink(missing_ok=True)


def _check_output(output: Path, force: bool, inputs: Iterable[Path]) -> None:
    from lbpcore.cli.outputs import check_not_inputs, check_writable

    check_writable(output, force)
    check_not_inputs([output], inputs)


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
