"""From a video to its tracks. A track ends wherever its face could have become someone else's."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lbpcore._arguments import Array
from lbpcore._runtime import Progress, progress_callback
from lbpcore.faces import Detector, align
from lbpcore.faces.detection.merging import FaceIndex
from lbpcore.faces.detection.verdicts import SURE
from lbpcore.images.reading import read_grey_bytes
from lbpcore.images.video import Video
from lbpcore.privacy.covers import detectors_for
from lbpcore.storage.files import FilePath
from lbpcore.video.sightings import Moment, searched_frames
from lbpcore.video.tracks import STEP, Tracks
from lbpcore.video.trails import FIELDS, Tracker, Trail

_SURE_LIKENESS = 0.8  # From one frame to the next. Below it, something else may have taken the face's place.
_CALM_LIKENESS = 0.95
_CROSSING = 0.8  # Two faces cross while their centres are within this share of their mean size.
_LEAST_VERIFIED = 32  # Pixels.
_SAME_SCORE = 0.35  # Strangers before one camera seldom score so high, and one face a moment apart seldom less.


def find_tracks(
    video: FilePath, *, detector: Detector | None = None, n_threads: int | None = None, progress: Progress = None
) -> Tracks:
    """The faces that `deappear_video` would cover, in numbered tracks. It needs the `[video]` and `[face]` extras.

    The same file always gives the same numbers on one machine.
    """
    return tracks_of(Video(video), detectors_for(detector, None), n_threads, progress)


def tracks_of(video: Video, detectors: Sequence[Detector], n_threads: int | None, progress: Progress) -> Tracks:
    tracker, doubts, pts = Tracker(), _Doubts(), array("q")
    report = progress_callback(progress, "Searching")
    for index, moment in enumerate(searched_frames(video, detectors, n_threads)):
        tracker.add(index, moment)
        doubts.add(index, moment, tracker.living)
        pts.append(moment.pts)
        if report:
            report(index + 1, max(video.expected_frames, index + 2))
    if report:
        report(len(pts), len(pts))
    times = np.array(pts)
    return Tracks(_numbered(tracker.trails, doubts), times, (times - times[:1]) * float(video.time_base))


class _Doubts:
    """The frames in which each trail crosses another, and those from which its face is someone else's."""

    def __init__(self) -> None:
        self.crossings: dict[Trail, array[int]] = defaultdict(lambda: array("i"))
        self.changes: dict[Trail, list[int]] = defaultdict(list)
        self._known: dict[Trail, tuple[Array, int]] = {}
        """The first template of each living trail's track, and the last frame that matched it."""

    def add(self, index: int, moment: Moment, living: Sequence[Trail]) -> None:
        faces = FaceIndex(trail.follower.face for trail in living if trail.follower.best_score >= SURE)
        for trail in living:
            face = trail.follower.face
            others = (other for other in faces.near(face) if other is not face)
            if any(abs(other.centre - face.centre) < _CROSSING * (other.size + face.size) / 2 for other in others):
                self.crossings[trail].append(index)
        self._known = {trail: self._known[trail] for trail in living if trail in self._known}
        # The verifier takes milliseconds, so a calm face is verified only in frames that are looked at closely.
        due = [
            trail
            for trail in living
            if trail.follower.unseen_steps == 0 and trail.follower.face.size >= _LEAST_VERIFIED
            if moment.look is not None or trail.follower.likeness < _CALM_LIKENESS or trail not in self._known
        ]
        if due:
            grey = read_grey_bytes(moment.pixels)
            for trail in due:
                self._verify(index, trail, self._verifier.transform(align(grey, trail.follower.face)))

    @cached_property
    def _verifier(self) -> Any:
        from lbpcore.verification.face_verifier import FaceVerifier  # It is slow to import, and photos do not need it.

        return FaceVerifier.pretrained().set_params(n_threads=1)

    def _verify(self, index: int, trail: Trail, template: Array) -> None:
        first, matched = self._known.get(trail, (template, index))
        if first @ template < _SAME_SCORE:
            self.changes[trail] += [matched + 1, index]  # The frames between could show either.
            first = template
        self._known[trail] = first, index


def _numbered(trails: Sequence[Trail], doubts: _Doubts) -> Array:
    """Every step, with tracks numbered by their first frame and then from the left."""
    tracks: list[Array] = []
    others = [np.empty(0, STEP)]
    for trail in trails:
        rows = np.frombuffer(trail.rows, np.float32).reshape(-1, FIELDS)
        steps = np.zeros(len(rows), STEP)
        steps["frame"], steps["box"], steps["angle"], steps["score"] = rows[:, 0], rows[:, 1:5], rows[:, 5], rows[:, 6]
        is_crossing = np.isin(steps["frame"], doubts.crossings.get(trail, ()))
        starts = (rows[:, 7] < _SURE_LIKENESS) | np.isin(steps["frame"], doubts.changes.get(trail, ()))
        starts[1:] |= is_crossing[1:] != is_crossing[:-1]
        bounds = np.flatnonzero(starts[1:]) + 1
        for part, crosses in zip(np.split(steps, bounds), is_crossing[np.r_[0, bounds]], strict=True):
            (tracks if part["score"].any() and not crosses else others).append(part)
    for number, part in enumerate(sorted(tracks, key=lambda part: (part["frame"][0], part["box"][0, 0])), 1):
        part["track"] = number
    steps = np.concatenate(tracks + others)
    return steps[np.argsort(steps["frame"], kind="stable")]
