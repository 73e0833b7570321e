"""Where a video's faces are in each frame, and which of those places are certain to show one person."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lbpcore._arguments import Array
from lbpcore.faces import Face

STEP = np.dtype([("frame", "i4"), ("track", "i4"), ("box", "f4", 4), ("angle", "f4"), ("score", "f4")])
"""One face in one frame. Its score is 0 where it was only followed, and its track 0 where it could be anyone's."""


class Track(NamedTuple):
    """One person's face through some frames in a row."""

    number: int
    first_frame: int
    last_frame: int
    clearest_frame: int
    """Where it was seen best."""
    face: Face
    """In that frame."""


@dataclass(frozen=True, eq=False)
class Tracks:
    """What `find_tracks` gives. Iterating gives each `Track`, by their numbers from 1."""

    steps: Array
    """Of `STEP`, in the order of the frames."""
    pts: Array
    seconds: Array
    """When each frame is shown: in the file's own units, and from the video's start."""

    def faces_in(self, frame: int) -> list[tuple[Face, int]]:
        """Each face that is covered in this frame, with its track's number or 0."""
        first, end = self._starts[frame : frame + 2]
        return [(_face(step), int(step["track"])) for step in self.steps[first:end]]

    def described(self, track: Track) -> dict[str, Any]:
        """As plain values: its number, its frames, their times in seconds, and its box where it was seen best."""
        start, end = self.seconds[[track.first_frame, track.last_frame]].tolist()
        frames, box = [track.first_frame, track.last_frame], list(map(round, track.face.box))
        return {
            "track": track.number,
            "frames": frames,
            "start": start,
            "end": end,
            "box": box,
            "score": track.face.score,
        }

    def check_numbers(self, numbers: Collection[int]) -> None:
        if missing := [number for number in numbers if not 1 <= number <= len(self)]:
            raise ValueError(f"there is no track {missing[0]}, as the number found is {len(self)}")

    def __len__(self) -> int:
        return int(self.steps["track"].max(initial=0))

    def __iter__(self) -> Iterator[Track]:
        return iter(self.listed)

    @cached_property
    def listed(self) -> list[Track]:
        return list(self._tracks())

    def _tracks(self) -> Iterator[Track]:
        ordered = self.steps[np.argsort(self.steps["track"], kind="stable")]
        bounds = np.searchsorted(ordered["track"], np.arange(1, len(self) + 1))
        for number, steps in enumerate(np.split(ordered, bounds)[1:], 1):
            best = steps[steps["score"].argmax()]
            yield Track(number, int(steps["frame"][0]), int(steps["frame"][-1]), int(best["frame"]), _face(best))

    @cached_property
    def _starts(self) -> Array:
        return np.searchsorted(self.steps["frame"], np.arange(len(self.pts) + 1))


def _face(step: np.void) -> Face:
    return Face(tuple(step["box"].tolist()), score=float(step["score"]), angle=float(step["angle"]))
