"""Follows each face through a shot, forwards from where it was seen and backwards from where it was first seen."""

from array import array
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lbpcore.faces import Face
from lbpcore.faces.detection.merging import FaceIndex, is_same
from lbpcore.faces.detection.verdicts import SURE
from lbpcore.video.motion import Move, Still
from lbpcore.video.sightings import Moment

FIELDS = 8
"""Of a step in `Trail.rows`: the frame, the box, the angle, any score, and the likeness to the step before."""

_PATIENCE, _DOUBTFUL_PATIENCE = 2.0, 1.0  # Seconds for which a face that is not seen is followed.
_COASTING = 0.3  # The same for one that the picture no longer shows, which goes on as it last moved.
_LEAST_STEPS = 3  # However slow the frames come.
_MOST_FRAMES_KEPT = 150
_LEAST_LIKENESS = 0.55
_GROWTH = 1.03  # Of a box, for each step that it coasts.
_SLACK = 1.2  # A frame is searched in fewer ways than a photo, so its boxes are less sure.
_MOST_SHRINKAGE = 0.9  # A face that is partly hidden is seen with too small a box.


class _Past(NamedTuple):
    frame: int
    seconds: float
    still: Still
    move: Move | None
    faces: FaceIndex
    """All that are covered in it."""


@dataclass
class _Follower:
    """One face on its way through the frames, in either direction of time."""

    face: Face
    seen_at: float
    best_score: float
    velocity: complex = 0j
    """For each frame, against the whole picture's."""
    likeness: float = 1.0
    matched_at: float = field(init=False)
    unseen_steps: int = 0

    def __post_init__(self) -> None:
        self.matched_at = self.seen_at

    def step(self, source: Still, target: Still, pan: complex, seconds: float) -> None:
        move, growth = source.follow(self.face, target, pan + self.velocity), 1.0
        if self.velocity and (move is None or move.likeness < SURE):
            move = max(
                filter(None, [move, source.follow(self.face, target, pan)]),
                key=lambda each: each.likeness,
                default=None,
            )
        self.likeness = move.likeness if move else 0
        if move and move.likeness >= _LEAST_LIKENESS:
            shift, self.matched_at = move.shift, seconds
            self.velocity = (self.velocity + shift - pan) / 2
        else:
            shift, growth = pan + self.velocity, _GROWTH
        self.face = _placed(self.face, self.face.centre + shift, growth)
        self.unseen_steps += 1

    def see(self, face: Face, seconds: float) -> None:
        growth = max(_SLACK, _MOST_SHRINKAGE * self.face.size / face.size)
        self.face, self.best_score = _placed(face, face.centre, growth), max(self.best_score, face.score)
        self.seen_at, self.matched_at, self.unseen_steps = seconds, seconds, 0

    def is_over(self, still: Still, seconds: float) -> bool:
        centre, size = self.face.centre, self.face.size
        if not (-size < centre.real < still.width + size and -size < centre.imag < still.height + size):
            return True
        patience = _PATIENCE if self.best_score >= SURE else _DOUBTFUL_PATIENCE
        is_stale = abs(seconds - self.seen_at) > patience or abs(seconds - self.matched_at) > _COASTING
        return is_stale and self.unseen_steps > _LEAST_STEPS


@dataclass(eq=False)
class Trail:
    """The steps of one face, or of several that could not be told apart. `tracks.py` cuts it into tracks."""

    follower: _Follower
    rows: "array[float]" = field(default_factory=lambda: array("f"))

    def record(self, frame: int, face: Face, score: float, likeness: float) -> None:
        self.rows.extend([frame, *face.box, face.angle, score, likeness])


class Tracker:
    """It takes each frame in turn, and keeps only the last seconds of them."""

    def __init__(self) -> None:
        self.trails: list[Trail] = []
        self.living: list[Trail] = []
        self._past: deque[_Past] = deque(maxlen=_MOST_FRAMES_KEPT)

    def add(self, index: int, moment: Moment) -> None:
        if moment.move is None:
            self.living = []
            self._past.clear()
        for trail in self.living:
            assert moment.move is not None
            trail.follower.step(self._past[-1].still, moment.still, moment.move.shift, moment.seconds)
        now = _Past(index, moment.seconds, moment.still, moment.move, FaceIndex())
        seen = dict(self._assigned(moment, now))
        for trail, face in seen.items():
            trail.follower.see(face, moment.seconds)
            now.faces.add(trail.follower.face)
        # A follower that was not seen, where another was, is a second guess at that face or is hidden behind it.
        unseen = [trail for trail in self.living if trail not in seen and not now.faces.same_as(trail.follower.face)]
        unseen = [trail for trail in unseen if not trail.follower.is_over(moment.still, moment.seconds)]
        for trail in unseen:
            now.faces.add(trail.follower.face)
        self.living = [*seen, *unseen]
        for trail in self.living:
            trail.record(index, trail.follower.face, seen[trail].score if trail in seen else 0, trail.follower.likeness)
        while self._past and moment.seconds - self._past[0].seconds > _PATIENCE and len(self._past) > _LEAST_STEPS:
            self._past.popleft()
        self._past.append(now)

    def _assigned(self, moment: Moment, now: _Past) -> Iterator[tuple[Trail, Face]]:
        """Each face with the trail that it continues or starts. The surest faces choose first."""
        free = {trail.follower.face: trail for trail in self.living}
        index = FaceIndex(free)
        for face in sorted(moment.faces, key=lambda face: -face.score):
            near = (other for other in index.near(face) if other in free and is_same(face, other))
            if nearest := min(near, key=lambda other: abs(other.centre - face.centre), default=None):
                yield free.pop(nearest), face
            else:
                yield self._started(face, now), face

    def _started(self, face: Face, now: _Past) -> Trail:
        """With the steps that lead up to it, as a face is often in the picture before it is found."""
        backwards, later, steps = _Follower(_placed(face, face.centre, _SLACK), now.seconds, face.score), now, []
        for earlier in reversed(self._past):
            assert later.move is not None
            backwards.step(later.still, earlier.still, -later.move.shift, earlier.seconds)
            if backwards.is_over(earlier.still, earlier.seconds) or _is_within(backwards.face, earlier.faces):
                break
            steps.append((earlier.frame, backwards.face, backwards.likeness, backwards.velocity))
            earlier.faces.add(backwards.face)
            later = earlier
        trail = Trail(_Follower(face, now.seconds, face.score, -steps[0][3] if steps else 0j))
        # Going back, a step's likeness is to the frame after it, and a row has that to the frame before.
        for index, place, likeness, _ in reversed(steps):
            trail.record(index, place, 0, trail.follower.likeness)
            trail.follower.likeness = likeness
        self.trails.append(trail)
        return trail


def _is_within(face: Face, others: FaceIndex) -> bool:
    """Whether another face's cover already holds it."""
    return any(
        abs(other.centre - face.centre) < 0.2 * other.size and face.size < 1.2 * other.size
        for other in others.near(face)
    )


def _placed(face: Face, centre: complex, growth: float) -> Face:
    width, height = growth * face.box[2], growth * face.box[3]
    return replace(face, box=(centre.real - width / 2, centre.imag - height / 2, width, height))
