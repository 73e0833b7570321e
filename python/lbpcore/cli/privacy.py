"""`lbpcore deappear` and `reappear`."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import counted, destination, finish_files, new_batch
from lbpcore.cli.detectors import detector_from
from lbpcore.cli.sharing import search_options, sharing_from, sharing_options
from lbpcore.images.video import is_video
from lbpcore.inversion.inverter import Method
from lbpcore.privacy.covers import MARGIN, detectors_for
from lbpcore.privacy.envelope import Scheme
from lbpcore.privacy.hiding import fill_for
from lbpcore.privacy.sealed import Style
from lbpcore.video.tracks import Tracks
from lbpcore.workflows.hiding import Covering, Selection, hide_files
from lbpcore.workflows.outputs import Task
from lbpcore.workflows.restoring import restore_files

_photos = click.argument("photos", type=options.ANY_PATH, nargs=-1, required=True)
_output = click.option("-o", "--output", type=options.ANY_PATH, required=True, help=options.FILE_OR_FOLDER)
_MOST_TRACKS_LISTED = 40
_NUMBERS: dict[str, Any] = {"metavar": "1,3", "multiple": True, "callback": options.parse_repeated_numbers}


def _parse_boxes(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[list[float]]:
    boxes = [options.fields(text) for text in texts]
    if not all(len(box) == 4 and all(re.fullmatch(r"-?\d+(\.\d*)?", field) for field in box) for box in boxes):
        raise click.BadParameter("it must be four numbers with commas between them, such as 40,25,120,150")
    return [list(map(float, box)) for box in boxes]


@click.command()
@_photos
@sharing_options
@_output
@click.option("--box", "boxes", metavar="X,Y,W,H", multiple=True, callback=_parse_boxes, help="Cover this as well.")
@click.option("--only-boxes", is_flag=True, help="Search for no face.")
@click.option(
    "--keep", **_NUMBERS, help="Leave these faces, or a video's tracks, visible. --preview shows their numbers."
)
@click.option("--faces", "chosen", **_NUMBERS, help="Cover only these of the faces.")
@search_options
@click.option("--preview", type=options.ANY_PATH, help="A file or folder for the output with its boxes numbered.")
@click.option("--scheme", type=click.Choice(["sealed", "glyph"]), default="sealed")
@click.option("--radius", type=click.IntRange(1, 2), default=1, help="For glyphs: 1 or 2 for 3x3 or 5x5.")
@click.option("--per-face", is_flag=True, help="For glyphs: an ordering for each face.")
@click.option("--size", type=options.SIDE, help="For glyphs: shrink each face to this side, as a dictionary needs.")
@options.skip_existing
@options.common
def deappear(
    photos: tuple[Path, ...],
    key_file: str | None,
    no_key: bool,
    formats: tuple[str, ...],
    no_audio: bool,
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
    """Hide the faces in photos and videos, or in folders of them. Look at each result: a face can be missed.

    Each face's box is filled. With --key, a PNG file holds the pixels that were there, encrypted. A JPEG file or a
    video gets its whole original beside it, encrypted, as OUT.sealed.

    The glyph scheme is the inversion paper's, for study. ANYONE CAN UNDO IT without the key: on LFW, one glyph gave
    away its ordering every time, and a face matcher recognised the reconstructions with an AUC of 0.996.
    """
    sharing = sharing_from(key_file, no_key, fill_for(scheme, style, **glyph), formats, no_audio)
    for_search = keep or chosen or detector_model or threshold or margin != MARGIN or detector_name != "yunet"
    if only_boxes and (not boxes or for_search):
        raise click.UsageError("--only-boxes needs a --box, and leaves no use for options that find or choose faces")
    if keep and chosen:
        raise click.UsageError("give either --keep or --faces")
    detectors = [] if only_boxes else detectors_for(detector_from(detector_name, threshold), detector_model)
    batch, selection = new_batch(threads), Selection(boxes, detectors, margin, chosen, keep)
    done = hide_files(photos, key_file, destination(output, force, skip_existing), batch, selection, sharing, preview)
    details = {task: {"scheme": scheme} | _described(outcome) for task, outcome in done.items()}
    warning = ["Anyone can undo the glyph scheme, without the key."] if scheme == "glyph" and done else []
    for task in done:
        if sealed := sharing.sealed_original(task):
            details[task]["sealed"] = str(sealed)
    lines = (line for each in done.items() for line in _lines(*each))
    finish_files(batch, details, _noun(done), output, as_json, *lines, *warning)


def _noun(tasks: Iterable[Task]) -> str:
    return "file" if any(is_video(task.target) for task in tasks) else "photo"


def _described(outcome: Covering | Tracks) -> dict[str, object]:
    if isinstance(outcome, Covering):
        return outcome._asdict()
    return {"frames": len(outcome.pts), "tracks": [outcome.described(track) for track in outcome]}


def _lines(task: Task, outcome: Covering | Tracks) -> list[str]:
    if isinstance(outcome, Covering):
        return [_line(task, outcome)]
    lines = [f"{task.source}: {counted(len(outcome), 'track')} in {counted(len(outcome.pts), 'frame')}"]
    for track in map(outcome.described, islice(outcome, _MOST_TRACKS_LISTED)):
        place = ",".join(map(str, track["box"]))
        lines.append("  track {track}: from {start:.2f} to {end:.2f} s, at {place}".format(place=place, **track))
    return lines + ["  --json lists the rest"] * (len(outcome) > _MOST_TRACKS_LISTED)


def _line(task: Task, covering: Covering) -> str:
    numbers = {box: f"face {number} at " for number, box in enumerate(covering.faces, 1)}
    covered, left = (
        "; ".join(numbers.get(box, "") + ",".join(map(str, box)) for box in boxes)
        for boxes in (covering.covered, covering.uncovered)
    )
    return f"{task.source}: covered {covered or 'nothing'}" + (f"; NOT covered: {left}" if left else "")


@click.command()
@_photos
@click.option("--key", "key_file", metavar="FILE", required=True, help="From `lbpcore keygen`.")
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
    """Bring back the faces that deappear hid: exactly if they were sealed, and from glyphs by an inverter.

    From a .sealed file, it writes the original JPEG or video, byte for byte.
    """
    batch = new_batch(threads)
    done = restore_files(photos, key_file, destination(output, force, skip_existing), batch, method, model_path)
    details = {task: {"scheme": scheme, "covered": boxes} for task, (scheme, boxes) in done.items()}
    finish_files(batch, details, _noun(done), output, as_json)
