"""`lbpcore deappear` and `reappear`."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from lbpcore.cli import options
from lbpcore.cli.batches import destination, finish_files, new_batch
from lbpcore.cli.detectors import detector_from
from lbpcore.inversion.inverter import Method
from lbpcore.privacy.covers import MARGIN, detectors_for
from lbpcore.privacy.envelope import Scheme
from lbpcore.privacy.hiding import fill_for
from lbpcore.privacy.sealed import Style
from lbpcore.workflows.hiding import Covering, Selection, hide_files, restore_files
from lbpcore.workflows.outputs import Task

_photos = click.argument("photos", type=options.ANY_PATH, nargs=-1, required=True)
_key = click.option("--key", "key_file", metavar="FILE", required=True, help="From `lbpcore keygen`.")
_output = click.option("-o", "--output", type=options.ANY_PATH, required=True, help=options.FILE_OR_FOLDER)
_NUMBERS: dict[str, Any] = {"metavar": "1,3", "multiple": True, "callback": options.parse_repeated_numbers}


def _parse_boxes(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[list[float]]:
    boxes = [options.fields(text) for text in texts]
    if not all(len(box) == 4 and all(re.fullmatch(r"-?\d+(\.\d*)?", field) for field in box) for box in boxes):
        raise click.BadParameter("it must be four numbers with commas between them, such as 40,25,120,150")
    return [list(map(float, box)) for box in boxes]


@click.command()
@_photos
@_key
@_output
@click.option("--box", "boxes", metavar="X,Y,W,H", multiple=True, callback=_parse_boxes, help="Cover this as well.")
@click.option("--only-boxes", is_flag=True, help="Search for no face.")
@click.option("--keep", **_NUMBERS, help="Leave these faces visible. They count from the left, as --preview shows.")
@click.option("--faces", "chosen", **_NUMBERS, help="Cover only these of the faces.")
@click.option("--style", type=click.Choice(get_args(Style)), default="solid", help="soft looks like a blur.")
@click.option("--margin", type=click.FloatRange(0, 10), default=MARGIN, help="On each side, as a share of the face.")
@click.option(
    "--threshold", type=click.FloatRange(0.2, 1), help="A higher one covers fewer doubtful faces.  [default: 0.4]"
)
@options.detector
@click.option("--detector-model", type=options.FILE, help="A CenterFace ONNX file, to search with as well.")
@click.option("--preview", type=options.ANY_PATH, help="A file or folder for the output with its boxes numbered.")
@click.option("--scheme", type=click.Choice(["sealed", "glyph"]), default="sealed")
@click.option("--radius", type=click.IntRange(1, 2), default=1, help="For glyphs: 1 or 2 for 3x3 or 5x5.")
@click.option("--per-face", is_flag=True, help="For glyphs: an ordering for each face.")
@click.option("--size", type=options.SIDE, help="For glyphs: shrink each face to this side, as a dictionary needs.")
@options.skip_existing
@options.common
def deappear(
    photos: tuple[Path, ...],
    key_file: str,
    output: Path,
    boxes: list[list[float]],
    only_boxes: bool,
    keep: list[int] | None,
    chosen: list[int] | None,
    style: Style,
    margin: float,
    threshold: float | None,
    detector_name: str,
    detector_model: Path | None,
    preview: Path | None,
    scheme: Scheme,
    skip_existing: bool,
    threads: int | None,
    force: bool,
    as_json: bool,
    **glyph: Any,
) -> None:
    """Hide the faces in photos, or in folders of them. Look at each result: a face can be missed.

    The sealed scheme fills each face's box, and stores its pixels encrypted in the PNG file.

    The glyph scheme is the inversion paper's, for study. ANYONE CAN UNDO IT without the key: on LFW, one glyph gave
    away its ordering every time, and a face matcher recognised the reconstructions with an AUC of 0.996.
    """
    fill = fill_for(scheme, style, **glyph)
    for_search = keep or chosen or detector_model or threshold or margin != MARGIN or detector_name != "yunet"
    if only_boxes and (not boxes or for_search):
        raise click.UsageError("--only-boxes needs a --box, and leaves no use for options that find or choose faces")
    if keep and chosen:
        raise click.UsageError("give either --keep or --faces")
    detectors = [] if only_boxes else detectors_for(detector_from(detector_name, threshold), detector_model)
    batch, selection = new_batch(threads), Selection(boxes, detectors, margin, chosen, keep)
    done = hide_files(photos, key_file, destination(output, force, skip_existing), batch, selection, fill, preview)
    details = {task: {"scheme": scheme} | covering._asdict() for task, covering in done.items()}
    warning = ["Anyone can undo the glyph scheme, without the key."] if scheme == "glyph" and done else []
    finish_files(batch, details, "photo", output, as_json, *(_line(*each) for each in done.items()), *warning)


def _line(task: Task, covering: Covering) -> str:
    numbers = {box: f"face {number} at " for number, box in enumerate(covering.faces, 1)}
    covered, left = (
        "; ".join(numbers.get(box, "") + ",".join(map(str, box)) for box in boxes)
        for boxes in (covering.covered, covering.uncovered)
    )
    return f"{task.source}: covered {covered or 'nothing'}" + (f"; NOT covered: {left}" if left else "")


@click.command()
@_photos
@_key
@_output
@options.inverter
@options.skip_existing
@options.common
def reappear(
    photos: tuple[Path, ...],
    key_file: str,
    output: Path,
    method: Method | None,
    model_path: Path | None,
    skip_existing: bool,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Bring back the faces that deappear hid: exactly if they were sealed, and from glyphs by an inverter."""
    batch = new_batch(threads)
    done = restore_files(photos, key_file, destination(output, force, skip_existing), batch, method, model_path)
    details = {task: {"scheme": scheme, "covered": boxes} for task, (scheme, boxes) in done.items()}
    finish_files(batch, details, "photo", output, as_json)
