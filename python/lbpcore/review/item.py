"""One photo or video under review: its search, its edits, and saving it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from lbpcore._arguments import whole_number
from lbpcore._errors import describe
from lbpcore.images.reading import read_picture
from lbpcore.images.video import Video, is_video
from lbpcore.privacy.covers import scored_covers
from lbpcore.review.pictures import THUMBNAIL_SIDE, photo_as_jpeg
from lbpcore.review.records import Mark, Record, RecordFile, digest_of
from lbpcore.video.hiding import Painter
from lbpcore.video.tracking import tracks_of
from lbpcore.video.tracks import Tracks
from lbpcore.workflows.batch import errors_about
from lbpcore.workflows.hiding import Selection, Sharing
from lbpcore.workflows.outputs import Task


class OutdatedError(ValueError):
    """An edit was made to an earlier revision than the present one."""


@dataclass(eq=False)
class Item:
    name: str
    task: Task
    file: RecordFile
    selection: Selection
    sharing: Sharing
    stopping: threading.Event
    record: Record | None = None
    """It is None until the search has ended, and is replaced whole by each edit."""
    tracks: Tracks | None = None
    error: str | None = None
    progress: float = 0
    _thumbnail: bytes | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def prepare(self, n_threads: int | None) -> None:
        """Takes up an earlier review of the same contents, or else searches. A failure becomes `error`."""
        try:
            video = Video(self.task.source) if is_video(self.task.source) else None
            digest, settings, earlier = digest_of(self.task.source), self._settings, self.file.read()
            if earlier and earlier.digest == digest and (earlier.revision or earlier.settings == settings):
                self.tracks = self.file.read_tracks() if video else None
                self.record = earlier if self.task.target.exists() else replace(earlier, saved_revision=None)
                return
            record = Record(digest, settings, (0, 0), [], [], saved_digest=earlier.saved_digest if earlier else None)
            self._store(self._with_tracks(record, video, n_threads) if video else self._with_faces(record, n_threads))
        except Exception as error:
            self.error = describe(error, self.task)

    def edit(self, revision: int, marks: list[dict[str, Any]], kept_tracks: list[int]) -> None:
        with self._lock:
            record = self.current(revision)
            numbers = sorted({whole_number("track", number) for number in kept_tracks})
            if self.tracks is not None:
                self.tracks.check_numbers(numbers)
            self._store(replace(record, marks=record.marks_from(marks), kept_tracks=numbers, revision=revision + 1))

    def save(self, revision: int | None, n_threads: int | None) -> None:
        """As `deappear` would write it with these covers. It replaces no result but its own, unless that is forced."""
        with self._lock:
            record, task = self.current(revision), self.task
            if digest_of(task.source) != record.digest:
                raise ValueError(f"{task.source} has changed since its faces were found; start the review again")
            is_own = task.target.is_file() and digest_of(task.target) == record.saved_digest
            self.sharing.check(replace(task, replace=task.replace or is_own))
            with self.sharing.draft(task) as file, self._reporting():
                if self.tracks is not None:
                    self.painter().write(file, task.target.suffix, self.tracks, n_threads, self._report)
                else:
                    picture = self.sharing.read(task)
                    with errors_about(task.source):
                        file.write(self.sharing.hidden(task, picture, record.plan()).contents)
            self._store(replace(record, saved_revision=record.revision, saved_digest=digest_of(task.target)))

    def current(self, revision: int | None = None) -> Record:
        if self.record is None:
            raise ValueError(self.error or f"{self.name} is still being searched")
        if revision is not None and revision != self.record.revision:
            raise OutdatedError(f"{self.name} was changed in another window, and is now shown as it was left there")
        return self.record

    @property
    def is_saved(self) -> bool:
        return self.record is not None and self.record.saved_revision == self.record.revision

    def painter(self) -> Painter:
        record = self.current()
        boxes = [mark.box for mark in record.marks if not mark.kept]
        return self.sharing.painter(Video(self.task.source), set(record.kept_tracks), boxes, self.selection.margin)

    def thumbnail(self) -> bytes:
        """Of a photo. It is never put on the disk, as it shows the faces."""
        self._thumbnail = self._thumbnail or photo_as_jpeg(read_picture(self.task.source), THUMBNAIL_SIDE)
        return self._thumbnail

    @property
    def _settings(self) -> str:
        detectors = [(type(each).__name__, getattr(each, "threshold", None)) for each in self.selection.detectors]
        return str([self.selection.margin, detectors])

    def _with_faces(self, record: Record, n_threads: int | None) -> Record:
        picture = self.sharing.read(self.task)
        with errors_about(self.task.source):
            found = scored_covers(picture, self.selection.detectors, self.selection.margin, n_threads)
        self._thumbnail = photo_as_jpeg(picture, THUMBNAIL_SIDE)
        height, width, _ = picture.pixels.shape
        marks = [Mark(cover.whole, place, False) for place, (cover, _) in enumerate(found)]
        return replace(record, size=(width, height), found=found, marks=marks)

    def _with_tracks(self, record: Record, video: Video, n_threads: int | None) -> Record:
        with self._reporting():
            self.tracks = tracks_of(video, self.selection.detectors, n_threads, self._report)
        self.file.path.unlink(missing_ok=True)  # An earlier record's numbers must never meet these tracks.
        self.file.write_tracks(self.tracks)
        return replace(record, size=(video.shape[1], video.shape[0]))

    def _store(self, record: Record) -> None:
        self.file.write(record)
        self.record = record

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.progress = 0

    def _report(self, done: int, total: int) -> None:
        if self.stopping.is_set():
            raise InterruptedError("the review has ended")
        self.progress = done / total
