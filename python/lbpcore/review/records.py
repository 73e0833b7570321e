"""What a review knows of one photo or video, and the files in which that outlives the process. They hold no pixels."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from lbpcore._arguments import real_array
from lbpcore.privacy.boxes import Rectangle, rectangles
from lbpcore.privacy.covers import Cover, Plan, plan_covers
from lbpcore.storage.files import atomic_write
from lbpcore.video.tracks import Tracks

FOLDER = ".lbpcore-review"
_FORMAT = 1


class Mark(NamedTuple):
    """A cover as the user has left it."""

    box: Rectangle
    found: int | None
    """Its place among those that the search found, unless the user drew it."""
    kept: bool


@dataclass(frozen=True)
class Record:
    digest: str
    """Of the source's contents."""
    settings: str
    """Those of the search."""
    size: tuple[int, int]
    found: list[tuple[Cover, float]]
    """With their scores. A video has tracks instead."""
    marks: list[Mark]
    kept_tracks: list[int] = field(default_factory=list)
    revision: int = 0
    """The number of edits so far."""
    saved_revision: int | None = None
    saved_digest: str | None = None
    """Of the result, which only this review may then replace."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.size[::-1]

    def marks_from(self, entries: list[dict[str, Any]]) -> list[Mark]:
        """From plain values, which are checked."""
        if not all(entry["found"] is None or entry["found"] in range(len(self.found)) for entry in entries):
            raise ValueError("a cover names a face that was not found")
        return [
            Mark(
                rectangles(real_array("box", entry["box"]).reshape(4), self.shape)[0],
                None if entry["found"] is None else int(entry["found"]),
                entry["kept"] is True,
            )
            for entry in entries
        ]

    def plan(self) -> Plan:
        """A cover that was moved or resized counts as drawn, so no part of it gives way to a face that is kept."""
        covers = [
            self.found[found][0] if found is not None and self.found[found][0].whole == box else Cover.of_box(box)
            for box, found, _ in self.marks
        ]
        return plan_covers(covers, [number for number, mark in enumerate(self.marks, 1) if mark.kept], self.shape)


class RecordFile(NamedTuple):
    path: Path

    @classmethod
    def of(cls, folder: Path, name: str) -> Self:
        return cls(folder / FOLDER / f"{hashlib.sha256(ascii(name).encode()).hexdigest()[:32]}.json")

    def write(self, record: Record) -> None:
        with atomic_write(self.path, durable=record.revision > 0, private=True, tidy=False) as file:
            file.write(json.dumps({"format": _FORMAT} | asdict(record)).encode())

    def write_tracks(self, tracks: Tracks) -> None:
        with atomic_write(self.path.with_suffix(".npz"), durable=True, private=True, tidy=False) as file:
            np.savez(file, steps=tracks.steps, pts=tracks.pts, seconds=tracks.seconds)

    def read(self) -> Record | None:
        """One that cannot be read is an error, and stays as it is, as it may hold edits."""
        if not self.path.exists():
            return None
        try:
            values = json.loads(self.path.read_bytes())
            if values.pop("format") != _FORMAT:
                raise ValueError
            values["found"] = [(Cover(*(Rectangle(*box) for box in cover)), score) for cover, score in values["found"]]
            values["marks"] = [Mark(Rectangle(*box), *rest) for box, *rest in values["marks"]]
            return Record(**values)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{self.path} is damaged, or is from a later lbpcore; delete it to start again") from error

    def read_tracks(self) -> Tracks:
        with np.load(self.path.with_suffix(".npz")) as arrays:
            return Tracks(**arrays)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
