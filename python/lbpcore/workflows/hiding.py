"""Hiding the faces in files of photos and videos."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lbpcore._errors import UsageError
from lbpcore._parallel import PHOTOS_PER_PROCESS
from lbpcore.faces import Detector
from lbpcore.faces.detection.search import check_detector
from lbpcore.images.drawing import Label, draw_boxes
from lbpcore.images.folders import start_of
from lbpcore.images.formats import VIDEO_SUFFIXES
from lbpcore.images.picture import Picture
from lbpcore.images.png_chunks import SIGNATURE
from lbpcore.images.video import Video, is_video
from lbpcore.images.writing import encode_png
from lbpcore.privacy import glyph
from lbpcore.privacy.boxes import Rectangle, rectangles
from lbpcore.privacy.covers import MARGIN, Cover, Plan, find_covers, plan_covers
from lbpcore.privacy.envelope import has_envelope
from lbpcore.privacy.hiding import SOFTWARE, Hidden, hide, hide_for_good, read_original
from lbpcore.privacy.originals import sealed_beside, shared_copy
from lbpcore.privacy.sealed import Style
from lbpcore.storage.files import FilePath, check_not_inputs, remove_dead_drafts
from lbpcore.video.hiding import Painter, suffixes_for
from lbpcore.video.tracking import tracks_of
from lbpcore.video.tracks import Tracks
from lbpcore.workflows.batch import Batch, errors_about
from lbpcore.workflows.outputs import Destination, Task, check_writable, find_sources, is_signed

_PREVIEW_SOFTWARE = "lbpcore preview"
_JPEG_SUFFIXES = (".jpg", ".jpeg")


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


@dataclass(frozen=True)
class Sharing:
    """How each result is made."""

    key: bytes | None = field(repr=False)
    """Without one, the faces are hidden for good."""
    fill: glyph.Settings | Style = "solid"
    formats: Collection[str] = ()
    """For photos "png" or "jpeg", and for videos "mp4" in place of their own kind."""
    audio: bool = True

    def suffixes(self, source: Path) -> list[str]:
        """Those that its result may have, the usual one first."""
        if is_video(source):
            return [".mp4"] if "mp4" in self.formats else suffixes_for(source)
        if "jpeg" in self.formats:
            return list(_JPEG_SUFFIXES)
        return [".png"] if "png" in self.formats or isinstance(self.fill, glyph.Settings) else [".png", *_JPEG_SUFFIXES]

    def sealed_original(self, task: Task) -> Path | None:
        """Where the original goes, unless it travels within the result or is not kept."""
        return sealed_beside(task.target) if self.key and task.target.suffix.lower() != ".png" else None

    def check(self, task: Task, resuming: bool = False) -> None:
        """The sealed original is written first, so a run that was stopped can have left one without its result."""
        task.check()
        if sealed := self.sealed_original(task):
            check_writable(sealed, task.replace or resuming)

    def read(self, task: Task) -> Picture:
        return read_original(task.source, is_kept_apart=self.sealed_original(task) is not None)

    def hidden(self, task: Task, picture: Picture, plan: Plan) -> Hidden:
        as_jpeg = task.target.suffix.lower() in _JPEG_SUFFIXES
        if self.key and not as_jpeg:
            return hide(picture, self.key, plan, self.fill)
        assert not isinstance(self.fill, glyph.Settings)
        return hide_for_good(picture, plan, self.fill, as_jpeg)

    def draft(self, task: Task) -> AbstractContextManager[BinaryIO]:
        return shared_copy(task.source, task.target, self.key if self.sealed_original(task) else None, tidy=False)

    def painter(self, video: Video, keep: Collection[int], boxes: Sequence[Sequence[float]], margin: float) -> Painter:
        if isinstance(self.fill, glyph.Settings):
            raise ValueError(f"{video.path} is a video, and the glyph scheme is for photos")
        return Painter(video, keep, boxes, self.fill, margin, self.audio)


def plan_hiding(
    inputs: Sequence[Path],
    key_file: FilePath | None,
    destinations: Sequence[Destination],
    sharing: Sharing,
    batch: Batch,
) -> tuple[list[Task], dict[Path, Task]]:
    """A task for each photo and video for the first destination, and by their sources those for any preview."""
    sources = find_sources(inputs, destinations, _is_result, batch, VIDEO_SUFFIXES)
    if destinations[0].is_file and destinations[0].path.suffix.lower() == ".mp4" and not is_video(sources[0]):
        raise ValueError(f"{sources[0]} is no video, or is damaged, so it cannot become {destinations[0].path}")
    tasks = destinations[0].plan(inputs, sources, {source: sharing.suffixes(source) for source in sources})
    previews = {}
    for destination in destinations[1:]:
        suffixes = {source: [".mp4" if is_video(source) else ".png"] for source in sources}
        previews = {task.source: task for task in destination.plan(inputs, sources, suffixes)}
    targets = [task.target for task in (*tasks, *previews.values())]
    check_not_inputs(
        [*targets, *filter(None, map(sharing.sealed_original, tasks))], [Path(key_file)] if key_file else []
    )
    if len({target.resolve() for target in targets}) < len(targets):
        raise UsageError("--preview must be another place than --output")
    return tasks, previews


def hide_files(
    inputs: Sequence[Path],
    key_file: FilePath | None,
    output: Destination,
    batch: Batch,
    selection: Selection,
    sharing: Sharing,
    preview: Path | None = None,
) -> dict[Task, Covering | Tracks]:
    """Writes each photo and video with its faces hidden, and below `preview` a copy of that with the boxes drawn."""
    destinations = [output, replace(output, path=preview)] if preview else [output]
    tasks, previews = plan_hiding(inputs, key_file, destinations, sharing, batch)
    if (selection.faces is not None or selection.keep is not None) and len(tasks) > 1:
        raise UsageError("--faces and --keep are for one photo or video, as each numbers its faces differently")
    for detector in selection.detectors:
        check_detector(detector)
    jobs = [
        _Job(task, previews.get(task.source), output.existing == "skip") for task in output.unfinished(tasks, batch)
    ]
    videos = dict.fromkeys(job for job in jobs if is_video(job.task.source))
    photos = [job for job in jobs if job not in videos]
    work = partial(_hide_photo, sharing, selection, batch.threads_for_each(photos))
    done: dict[_Job, Covering | Tracks] = {}
    try:
        done |= batch.each("Hiding", work, photos, PHOTOS_PER_PROCESS * bool(selection.detectors))
        done |= batch.in_turn(partial(_hide_video, sharing, selection, batch), list(videos))
    finally:
        # A worker that is killed cannot remove its own draft.
        for folder in {task.target.parent for task in (*tasks, *previews.values())}:
            remove_dead_drafts(folder)
    return {job.task: done[job] for job in jobs if job in done}


class _Job(NamedTuple):
    task: Task
    preview: Task | None
    resuming: bool

    def __str__(self) -> str:
        return str(self.task)

    def check(self, sharing: Sharing) -> None:
        sharing.check(self.task, self.resuming)
        # The preview is written first too.
        if self.preview and not (self.resuming and _is_result(self.preview.target)):
            self.preview.check()


def _is_result(path: Path) -> bool:
    if is_video(path):
        with suppress(ValueError, ImportError, OSError):
            return sealed_beside(path).exists() or Video(path).comment == SOFTWARE
    if is_signed(_PREVIEW_SOFTWARE, path) or is_signed(SOFTWARE, path):
        return True
    return start_of(path).startswith(SIGNATURE) and has_envelope(path.read_bytes())


def _hide_photo(sharing: Sharing, selection: Selection, n_threads: int | None, job: _Job) -> Covering:
    task, preview, _ = job
    job.check(sharing)
    picture = sharing.read(task)
    with errors_about(task.source):
        own = rectangles(selection.boxes, picture.pixels.shape)
        found = find_covers(picture, selection.detectors, selection.margin, n_threads) if selection.detectors else []
        if not found and not own:
            raise ValueError("no face was found; --box names a place to cover")
        kept = _kept(len(found), selection)
        plan = plan_covers([*found, *(Cover.of_box(box) for box in own)], kept, picture.pixels.shape)
        hidden = sharing.hidden(task, picture, plan)
    faces = [cover.whole for cover in found]
    if preview:  # It is drawn on the output, so it shows no hidden face.
        labels = [Label(box, "", "lime") for box in hidden.covered]
        labels += [
            Label(box, str(number), "red" if box in plan.kept else "lime") for number, box in enumerate(faces, 1)
        ]
        preview.write(encode_png(draw_boxes(hidden.visible, labels), _PREVIEW_SOFTWARE))
    with sharing.draft(task) as file:
        file.write(hidden.contents)
    return Covering(faces, hidden.covered, plan.kept)


def _hide_video(sharing: Sharing, selection: Selection, batch: Batch, job: _Job) -> Tracks:
    task, preview, _ = job
    job.check(sharing)
    painter = sharing.painter(video := Video(task.source), (), selection.boxes, selection.margin)
    tracks = tracks_of(video, selection.detectors, batch.n_threads, batch.progress)
    painter = replace(painter, keep=set(_kept(len(tracks), selection)))
    if preview:
        with shared_copy(task.source, preview.target, None) as file:
            painter.write(file, preview.target.suffix, tracks, batch.n_threads, batch.progress, numbered=True)
    with sharing.draft(task) as file:
        painter.write(file, task.target.suffix, tracks, batch.n_threads, batch.progress)
    return tracks


def _kept(count: int, selection: Selection) -> list[int]:
    numbers = range(1, count + 1)
    for option, named in (("--faces", selection.faces), ("--keep", selection.keep)):
        if missing := sorted(set(named or ()) - set(numbers)):
            raise ValueError(f"{option} names face {missing[0]}, but the number found is {count}")
    left_out = set() if selection.faces is None else set(numbers) - set(selection.faces)
    return sorted(left_out | set(selection.keep or ()))
