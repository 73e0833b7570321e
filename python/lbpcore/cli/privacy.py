"""`lbpcore keygen`, `deappear` and `reappear`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch
from lbpcore.cli.reporting import announce
from lbpcore.inversion.methods import Method

if TYPE_CHECKING:
    from lbpcore.cli.outputs import Task
    from lbpcore.privacy.boxes import Rectangle
    from lbpcore.privacy.envelope import Scheme

_photos = click.argument("photos", type=options.ANY_PATH, nargs=-1, required=True)
_key = click.option("--key", "key_file", metavar="FILE", required=True, help="From `lbpcore keygen`.")
_output = click.option("-o", "--output", type=options.ANY_PATH, required=True, help=options.FILE_OR_FOLDER)


def _parse_boxes(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[list[float]]:
    boxes = [options.fields(text) for text in texts]
    if not all(len(box) == 4 and all(re.fullmatch(r"-?\d+(\.\d*)?", field) for field in box) for box in boxes):
        raise click.BadParameter("it must be four numbers with commas between them, such as 40,25,120,150")
    return [list(map(float, box)) for box in boxes]


@click.command()
@click.argument("file", type=options.ANY_PATH)
@options.as_json
def keygen(file: Path, as_json: bool) -> None:
    """Write a new random key that only you can read. It never replaces a file."""
    from lbpcore.privacy import keys

    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        keys.save_key(keys.keygen(), file)
    except FileExistsError:
        raise ValueError(f"{file} exists, and a key never replaces a file") from None
    announce({"key_file": str(file)}, as_json, f"Wrote {file}. Keep a copy: without it, nothing brings the faces back.")


@click.command()
@_photos
@_key
@_output
@click.option("--box", "boxes", metavar="X,Y,W,H", multiple=True, callback=_parse_boxes, help="Cover this as well.")
@click.option("--only-boxes", is_flag=True, help="Search for no face.")
@click.option("--faces", "chosen", metavar="1,3", callback=options.parse_numbers, help="Cover only these of the faces.")
@click.option("--detector-model", type=options.FILE, help="A CenterFace ONNX file, which finds profiles better.")
@click.option("--preview", type=options.ANY_PATH, help="A file or folder for the output with its boxes numbered.")
@click.option("--scheme", type=click.Choice(["sealed", "glyph"]), default="sealed")
@click.option("--radius", type=click.IntRange(1, 2), default=1, help="For glyphs: 1 or 2 for 3x3 or 5x5.")
@click.option("--per-face", is_flag=True, help="For glyphs: an ordering for each face.")
@click.option("--size", type=options.SIDE, help="For glyphs: shrink each face to this side, as a dictionary needs.")
@options.common
def deappear(
    photos: tuple[Path, ...],
    key_file: str,
    output: Path,
    boxes: list[list[float]],
    only_boxes: bool,
    chosen: list[int] | None,
    detector_model: Path | None,
    preview: Path | None,
    scheme: "Scheme",
    threads: int | None,
    force: bool,
    as_json: bool,
    **glyph: Any,
) -> None:
    """Hide the faces in photos, or in folders of them. Look at each result: a face can be missed.

    The sealed scheme paints each face grey, and stores its pixels encrypted in the PNG file.

    The glyph scheme is the inversion paper's, for study. ANYONE CAN UNDO IT without the key: on LFW, one glyph gave
    away its ordering every time, and a face matcher recognised the reconstructions with an AUC of 0.996.
    """
    from lbpcore.cli.outputs import check_not_inputs, check_writable, plan
    from lbpcore.images.reading import IMAGE_SUFFIXES, OTHER_PHOTO_SUFFIXES, write_png
    from lbpcore.privacy import hiding, keys, search
    from lbpcore.privacy.boxes import rectangles
    from lbpcore.privacy.preview import preview as draw
    from lbpcore.privacy.sources import read_source
    from lbpcore.storage.files import atomic_write

    key, settings = keys.key_bytes(key_file), hiding.glyph_settings(scheme, **glyph)
    if only_boxes and (not boxes or chosen or detector_model):
        raise click.UsageError("--only-boxes needs a --box, and leaves no use for --faces or --detector-model")
    suffixes = IMAGE_SUFFIXES + OTHER_PHOTO_SUFFIXES
    tasks = plan(photos, output, suffixes, [".png"], [preview] if preview else [])
    previews = dict(zip(tasks, plan(photos, preview, suffixes, [".png"], [output]), strict=True)) if preview else {}
    targets = [task.target for task in (*tasks, *previews.values())]
    check_not_inputs(targets, [Path(key_file)])
    if len({target.resolve() for target in targets}) < len(targets):
        raise click.UsageError("--preview must be another place than --output")
    if chosen is not None and len(tasks) > 1:
        raise click.UsageError("--faces is for one photo, as each numbers its faces differently")
    if not only_boxes:
        search.check_detectors(detector_model)

    def work(task: "Task") -> dict[str, Any]:
        for each in (task, previews.get(task, task)):
            check_writable(each.target, force)
        picture = read_source(task.source)
        try:
            own = rectangles(boxes, picture.pixels.shape)
            each_threads = threads if len(tasks) == 1 else 1
            found = (
                [] if only_boxes else search.find_faces(picture, detector_model=detector_model, n_threads=each_threads)
            )
            faces = dict(enumerate(found, 1))
            picked = _picked(faces, chosen, own)
            png, visible, covered = hiding.hide(picture, key, picked + own, settings)
        except ValueError as error:
            raise ValueError(f"{task.source}: {error}") from error
        with atomic_write(task.target, durable=True) as file:
            file.write(png)
        if task in previews:
            write_png(previews[task].target, draw(visible, covered, faces))
        return {
            "scheme": scheme,
            "faces": found,
            "covered": covered,
            "uncovered": [face for face in found if face not in picked],
        }

    batch = Batch(threads)
    done = batch.each("Hiding", work, tasks, per_process=0 if only_boxes else 2)
    warning = ["Anyone can undo the glyph scheme, without the key."] if settings and done else []
    batch.finish_files(done, "photo", output, as_json, *(_line(*each) for each in done.items()), *warning)


def _picked(faces: dict[int, "Rectangle"], chosen: list[int] | None, own: list["Rectangle"]) -> list["Rectangle"]:
    if not faces and not own:
        raise ValueError("no face was found; --box names a place to cover")
    if missing := sorted(set(chosen or ()) - faces.keys()):
        raise ValueError(f"--faces names face {missing[0]}, but the number found is {len(faces)}")
    return [box for number, box in faces.items() if chosen is None or number in chosen]


def _line(task: "Task", details: dict[str, Any]) -> str:
    numbers = {box: f"face {number} at " for number, box in enumerate(details["faces"], 1)}
    covered, left = (
        "; ".join(numbers.get(box, "") + ",".join(map(str, box)) for box in details[name])
        for name in ("covered", "uncovered")
    )
    return f"{task.source}: covered {covered}" + (f"; NOT covered: {left}" if left else "")


@click.command()
@_photos
@_key
@_output
@options.inverter
@options.common
def reappear(
    photos: tuple[Path, ...],
    key_file: str,
    output: Path,
    method: Method | None,
    model_path: Path | None,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Bring back the faces that deappear hid: exactly if they were sealed, and from glyphs by an inverter."""
    from lbpcore.cli.outputs import check_not_inputs, check_writable, plan
    from lbpcore.images.reading import IMAGE_SUFFIXES
    from lbpcore.privacy import hiding, keys
    from lbpcore.storage.files import atomic_write

    key, (method, model) = keys.key_bytes(key_file), choices.inverter_from(method, model_path, threads)
    tasks = plan(photos, output, IMAGE_SUFFIXES, [".png"])
    check_not_inputs((task.target for task in tasks), [Path(key_file)])

    def work(task: "Task") -> dict[str, Any]:
        check_writable(task.target, force)
        picture, envelope = hiding.restore(task.source, key, method, model, threads if len(tasks) == 1 else 1)
        png = picture.to_png()
        with atomic_write(task.target, durable=True) as file:
            file.write(png)
        return {"scheme": envelope.scheme, "covered": envelope.boxes}

    batch = Batch(threads)
    batch.finish_files(batch.each("Restoring", work, tasks), "photo", output, as_json)
