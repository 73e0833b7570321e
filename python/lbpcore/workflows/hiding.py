"""Hiding the faces in files, and bringing them back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lbpcore._errors import UsageError
from lbpcore._parallel import PHOTOS_PER_PROCESS
from lbpcore.faces import Detector
from lbpcore.faces.detection.search import check_detector
from lbpcore.images.drawing import Label, draw_boxes
from lbpcore.images.folders import start_of
from lbpcore.images.png_chunks import SIGNATURE
from lbpcore.images.writing import encode_png
from lbpcore.inversion.inverter import Method, load_inverter
from lbpcore.privacy import glyph
from lbpcore.privacy.boxes import Rectangle, rectangles
from lbpcore.privacy.covers import MARGIN, Cover, find_covers, plan_covers
from lbpcore.privacy.envelope import Scheme, has_envelope
from lbpcore.privacy.hiding import hide, read_original, restore
from lbpcore.privacy.sealed import Style
from lbpcore.storage.files import FilePath, remove_dead_drafts
from lbpcore.storage.keys import key_bytes
from lbpcore.workflows.batch import Batch, errors_about
from lbpcore.workflows.outputs import Destination, Task, check_not_inputs, find_sources, is_signed

_PREVIEW_SOFTWARE = "lbpcore preview"


@dataclass(frozen=True)
class Selection:
    """What to cover in each photo."""

    boxes: Sequence[Sequence[float]] = ()
    detectors: Sequence[Detector] = ()
    """With none, no face is searched for."""
    margin: float = MARGIN
    faces: Sequence[int] | None = None
    """The only faces to cover, counted from 1 at the left."""
    keep: Sequence[int] | None = None
    """The faces to leave visible, counted likewise."""


class Covering(NamedTuple):
    """What was done to one photo."""

    faces: list[Rectangle]
    covered: list[Rectangle]
    uncovered: list[Rectangle]


def hide_files(
    inputs: Sequence[Path],
    key_file: FilePath,
    output: Destination,
    batch: Batch,
    selection: Selection,
    fill: glyph.Settings | Style = "solid",
    preview: Path | None = None,
) -> dict[Task, Covering]:
    """Writes each photo with its faces hidden, and below `preview` a copy of that with the boxes drawn."""
    key = key_bytes(key_file)
    destinations = [output, replace(output, path=preview)] if preview else [output]
    sources = find_sources(inputs, destinations, _is_result, batch)
    tasks, *others = (each.plan(inputs, sources, [".png"]) for each in destinations)
    previews = {task.source: task for plan in others for task in plan}
    targets = [task.target for task in (*tasks, *previews.values())]
    check_not_inputs(targets, [Path(key_file)])
    if len({target.resolve() for target in targets}) < len(targets):
        raise UsageError("--preview must be another place than --output")
    if (selection.faces is not None or selection.keep is not None) and len(tasks) > 1:
        raise UsageError("--faces and --keep are for one photo, as each numbers its faces differently")
    for detector in selection.detectors:
        check_detector(detector)
    jobs = [
        _Job(task, previews.get(task.source), output.existing == "skip") for task in output.unfinished(tasks, batch)
    ]
    work = partial(_hide_file, key, selection, fill, batch.threads_for_each(jobs))
    try:
        done = batch.each("Hiding", work, jobs, PHOTOS_PER_PROCESS * bool(selection.detectors))
    finally:
        for folder in {target.parent for target in targets}:  # A worker that is killed cannot remove its own draft.
            remove_dead_drafts(folder)
    return {job.task: covering for job, covering in done.items()}


def restore_files(
    inputs: Sequence[Path],
    key_file: FilePath,
    output: Destination,
    batch: Batch,
    method: Method | None = None,
    model: Path | None = None,
) -> dict[Task, tuple[Scheme, list[Rectangle]]]:
    """Writes each photo with its faces back, and returns its scheme and the boxes that were covered."""
    key = key_bytes(key_file)
    tasks = output.plan(inputs, find_sources(inputs, [output], lambda _: False, batch), [".png"])
    check_not_inputs((task.target for task in tasks), [Path(key_file)])
    tasks = output.unfinished(tasks, batch)
    inverter = load_inverter(method, model, n_threads=batch.threads_for_each(tasks))

    def restore_file(task: Task) -> tuple[Scheme, list[Rectangle]]:
        task.check()
        picture, envelope = restore(task.source, key, inverter)
        task.write(encode_png(picture), durable=True)
        return envelope.scheme, envelope.boxes

    return batch.each("Restoring", restore_file, tasks)


class _Job(NamedTuple):
    task: Task
    preview: Task | None
    resuming: bool

    def __str__(self) -> str:
        return str(self.task)


def _is_result(path: Path) -> bool:
    return is_signed(_PREVIEW_SOFTWARE, path) or (
        start_of(path).startswith(SIGNATURE) and has_envelope(path.read_bytes())
    )


def _hide_file(
    key: bytes, selection: Selection, fill: glyph.Settings | Style, n_threads: int | None, job: _Job
) -> Covering:
    task, preview, resuming = job
    task.check()
    # The preview is written first, so a run that was stopped can have left one without its result.
    if preview and not (resuming and is_signed(_PREVIEW_SOFTWARE, preview.target)):
        preview.check()
    picture = read_original(task.source)
    with errors_about(task.source):
        own = rectangles(selection.boxes, picture.pixels.shape)
        found = find_covers(picture, selection.detectors, selection.margin, n_threads) if selection.detectors else []
        if not found and not own:
            raise ValueError("no face was found; --box names a place to cover")
        plan = plan_covers([*found, *(Cover.of_box(box) for box in own)], _kept(found, selection), picture.pixels.shape)
        hidden = hide(picture, key, plan, fill)
    faces = [cover.whole for cover in found]
    if preview:  # It is drawn on the output, so it shows no hidden face.
        labels = [Label(box, "", "lime") for box in hidden.covered]
        labels += [
            Label(box, str(number), "red" if box in plan.kept else "lime") for number, box in enumerate(faces, 1)
        ]
        preview.write(encode_png(draw_boxes(hidden.visible, labels), _PREVIEW_SOFTWARE))
    task.write(hidden.png, durable=True)
    return Covering(faces, hidden.covered, plan.kept)


def _kept(found: list[Cover], selection: Selection) -> list[int]:
    numbers = range(1, len(found) + 1)
    for option, named in (("--faces", selection.faces), ("--keep", selection.keep)):
        if missing := sorted(set(named or ()) - set(numbers)):
            raise ValueError(f"{option} names face {missing[0]}, but the number found is {len(found)}")
    left_out = set() if selection.faces is None else set(numbers) - set(selection.faces)
    return sorted(left_out | set(selection.keep or ()))
