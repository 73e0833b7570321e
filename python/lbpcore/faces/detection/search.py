"""The one search for faces, over scales, tiles, mirror images and rotations. docs/detection.md describes it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore.faces.detection.face import Detector, Face, as_face
from lbpcore.faces.detection.merging import FaceIndex, distinct, is_same, with_all_sightings
from lbpcore.faces.detection.scanner import Scanner
from lbpcore.faces.detection.verdicts import SURE, accepted
from lbpcore.faces.detection.views import STEP, Level, Pose, Pyramid, View, tile_views
from lbpcore.images.levels import luma

Purpose: TypeAlias = Literal["cover", "name", "main", "group"]
"""To cover all that may be a face; to name every face; to find the largest, and those of like size, quickly; or to find
those that are large enough to tell apart, in many photos."""

Look: TypeAlias = Literal["full"] | int | None
"""At a frame: every view; those of a numbered turn; or a glance."""

LIKE_SIZE = 0.7
"""A face of at least this share of another's size is of like size."""

_MOST_ENLARGED = 2.5
_FINEST_PIXELS = 12e6  # A smaller photo is enlarged towards this, and a larger one is scanned as it is.
# The finest level is also scanned mirrored, and also rotated, only up to these sizes.
_MIRRORED_PIXELS = 3e6
_ROTATED_PIXELS = 1.5e6
_GROUPED_PIXELS = 3e6  # For grouping, a larger photo is searched only from the level after its own.
_PIXELS_PER_PROCESS = 3e6  # Scanning these takes about as long as starting one.
_PIXELS_PER_TASK = 1e5  # Smaller views go to the pool together.
_QUARTERS, _DIAGONALS = (90, 180, 270), (45, 135, 225, 315)

_FULL_FRAME_PIXELS, _FRAME_PIXELS = 2.1e6, 0.5e6  # A smaller frame is enlarged towards these.
_GLANCED_PIXELS = 0.35e6
_PLAIN = 0.6  # The least score in a glance.
_ROTATED_SHARE = 0.75
# Turns go through the shares of the usual scale, each plain or mirrored, and at the same time through the angles.
_TURN_SCALES, _TURN_ANGLES = ((1, False), (0.8, True), (0.7, False), (0.9, True)), (315, 90, 45, 270, 180)

_CLOSE_UPS = ((30, 96, False), (50, 128, True))  # The face's size, the view's side, and whether it is mirrored.
_WORTH_A_LOOK = 0.5  # For a sighting that is held to more than the usual score.
_CLEAR = 0.88  # A face that is rotated against its view seldom scores so high.
_WHOLE_SHARE = 0.7  # Of the area that all the sightings of a face span.
_UPRIGHT_BONUS = 0.015
_ZOOM, _ZOOM_CELL = 2, 256


class SearchingDetector(Scanner):
    """A scanner that is also a `Detector`."""

    def __call__(self, image: NDArray[np.uint8], /) -> list[Face]:
        return search(image, self, "name")


def check_detector(detector: Detector) -> None:
    """Fails now, and not for each photo of a batch, if its package or its model is missing."""
    (detector.scan if isinstance(detector, Scanner) else detector)(np.zeros((64, 64), np.uint8))


def search(pixels: NDArray[np.uint8], detector: Detector, purpose: Purpose, n_threads: int | None = None) -> list[Face]:
    """The faces in a grey or RGB photo. A detector that is no `Scanner` is simply called, once, on the grey photo."""
    return _search(pixels, detector, partial(_for_purpose, purpose, n_threads))


def search_frame(pixels: NDArray[np.uint8], detector: Detector, look: Look) -> list[Face]:
    """The faces to cover in a video's frame. The frames around it are searched in other ways, and make up for it."""

    def scan(shown: Array, scanner: Scanner) -> list[Face]:
        finest = 0 if look is None else _FULL_FRAME_PIXELS if look == "full" else _FRAME_PIXELS
        job = _Search(shown, scanner, "cover", 1, finest, trusts_cut_faces=True)
        return job.glance() if look is None else job.everything(sparing=True) if look == "full" else job.in_turn(look)

    return _search(pixels, detector, scan)


def _search(pixels: Array, detector: Detector, scan: Callable[[Array, Scanner], list[Face]]) -> list[Face]:
    if not callable(detector):
        raise TypeError(f"detector must be a function such as YuNetDetector(), not {type(detector).__name__}")
    if not (isinstance(detector, Scanner) and detector.reach.colour):
        pixels = luma(np.atleast_3d(pixels))
    if not isinstance(detector, Scanner):
        return [as_face(face, pixels.shape) for face in detector(pixels)]
    return scan(pixels, detector)


def _for_purpose(purpose: Purpose, n_threads: int | None, pixels: Array, scanner: Scanner) -> list[Face]:
    job = _Search(pixels, scanner, purpose, n_threads, 0 if purpose == "group" else _FINEST_PIXELS)
    if purpose == "group":
        return job.everything(sparing=True)
    faces = job.largest_upright() if purpose == "main" else []
    if not faces and purpose != "cover" and job.rotates_enlarged:
        faces = job.everything(sparing=True)
    return faces or job.everything(sparing=False)


class _Search:
    def __init__(
        self,
        pixels: Array,
        scanner: Scanner,
        purpose: Purpose,
        n_threads: int | None,
        finest: float,
        trusts_cut_faces: bool = False,
    ) -> None:
        """A smaller photo is enlarged towards `finest` pixels.

        In a video, faces often come only half into the frame. With `trusts_cut_faces`, no close-up lowers a plain one.
        """
        self._trusts_cut_faces = trusts_cut_faces
        self._scanner, self._reach, self._thresholds = scanner, scanner.reach, scanner.thresholds
        self._covering, self._n_threads = purpose == "cover", n_threads
        self._scanned = 0
        self._area = pixels.shape[0] * pixels.shape[1]
        self._wants_tiny_faces = purpose != "group"
        scale = self._reach.enlarge or min(max(1, math.sqrt(finest / self._area)), _MOST_ENLARGED)
        self._pyramid = Pyramid(pixels, scale, self._reach.smallest)

    @property
    def rotates_enlarged(self) -> bool:
        rotated = self._within(self._pyramid.levels, _ROTATED_PIXELS)
        return len(rotated) > 1 and rotated[0].scale > 1

    def largest_upright(self) -> list[Face]:
        """The faces of the coarse levels, as soon as a clear one shows that the finer levels have none as large."""
        sightings: list[Face] = []
        for level in reversed(self._within(self._pyramid.levels, _ROTATED_PIXELS)):
            sightings += self._scan(tile_views(self._pyramid, level, Pose(), self._reach))
            least = self._reach.smallest / level.scale / LIKE_SIZE
            faces = self._settled(sightings, {0}) if any(each.size >= least for each in sightings) else []
            largest = max(faces, key=lambda face: face.size, default=None)
            if largest and largest.size >= least:
                # A doubtful sighting can be a face that is rotated, which only the whole search settles.
                rivals = (each for each in sightings if each.score >= _WORTH_A_LOOK and each.size > 2 * largest.size)
                return faces if not self._thresholds or (largest.score >= _CLEAR and not any(rivals)) else []
        return []

    def everything(self, sparing: bool) -> list[Face]:
        """`sparing` leaves out the finest rotated views, which saves two thirds of a small photo's time."""
        levels = self._within(self._pyramid.levels, math.inf if self._wants_tiny_faces else _GROUPED_PIXELS)
        # A doubtful face's score depends on its size in the view, so the mirror images lie between the levels.
        between = [level._replace(scale=level.scale / math.sqrt(STEP)) for level in levels]
        mirrored, rotated = self._within(between, _MIRRORED_PIXELS), self._within(levels, _ROTATED_PIXELS)
        # A face half way between two quarter turns is seen in both unless it is small, so diagonals start later.
        diagonal = rotated[1:] or [each for each in rotated if self._area * each.scale**2 <= _ROTATED_PIXELS / STEP**2]
        if sparing:
            rotated, diagonal = rotated[1:], rotated[2:] or rotated[1:]
        plan = [(Pose(), levels), (Pose(mirrored=True), mirrored), *((Pose(angle), rotated) for angle in _QUARTERS)]
        plan += [(Pose(angle), diagonal) for angle in _DIAGONALS]
        sightings = self._scan_levels(plan if self._reach.rotate else plan[:1])
        # Where one face is clearly on its side the photo may be, and that way up is then searched as fully.
        clear = (face for face in distinct(_best_first(sightings)) if self._thresholds and face.score >= _CLEAR)
        others = {face.angle for face in clear if face.angle in _QUARTERS}
        for angle in sorted(others):
            sightings += self._scan_levels([(Pose(angle), levels[: -len(rotated)]), (Pose(angle, True), mirrored)])
        if self._wants_tiny_faces:
            sightings += self._scan(self._around_tiny_faces(sightings))
        return self._settled(sightings, {0, *others})

    def glance(self) -> list[Face]:
        """The plain faces of the small upright levels, with no close-ups."""
        least = max(_PLAIN, self._thresholds.covering) if self._thresholds else -math.inf
        sightings = self._scan_levels([(Pose(), self._small(self._pyramid.levels[1:]))])
        return distinct(
            face for face in _best_first(sightings) if face.score >= least and _shows(face, *self._pyramid.shape[::-1])
        )

    def in_turn(self, turn: int) -> list[Face]:
        """A part of `everything`, which differs from turn to turn."""
        share, mirrored = _TURN_SCALES[turn % len(_TURN_SCALES)]
        plan = [(Pose(mirrored=mirrored), self._scaled(share))]
        if self._reach.rotate:
            plan += [(Pose(_TURN_ANGLES[turn % len(_TURN_ANGLES)]), self._small(self._scaled(_ROTATED_SHARE)))]
        return self._settled(self._scan_levels(plan), {0})

    def _scaled(self, share: float) -> list[Level]:
        return [level._replace(scale=share * level.scale) for level in self._pyramid.levels]

    def _small(self, levels: list[Level]) -> list[Level]:
        small = [level for level in levels if self._area * level.scale**2 <= _GLANCED_PIXELS]
        return small or self._pyramid.levels[-1:]

    def _within(self, levels: list[Level], pixels: float) -> list[Level]:
        """All the levels if the finest has at most so many pixels, and else all but that."""
        return levels[1:] if len(levels) > 1 and self._area * levels[0].scale ** 2 > pixels else levels

    def _around_tiny_faces(self, sightings: list[Face]) -> Iterable[View]:
        """A large photo is enlarged only where a tiny face suggests that there are tinier ones."""
        scale = self._pyramid.levels[0].scale
        if not self._thresholds or scale > 0.75 * _ZOOM:
            return
        tiny = (face for face in sightings if face.score >= _WORTH_A_LOOK and face.size * scale < self._reach.smallest)
        cells = {(face.centre.real // _ZOOM_CELL, face.centre.imag // _ZOOM_CELL, face.angle) for face in tiny}
        for column, row, angle in sorted(cells):
            cell = Face((column * _ZOOM_CELL, row * _ZOOM_CELL, _ZOOM_CELL, _ZOOM_CELL))
            yield self._pyramid.close_up(cell, _ZOOM * _ZOOM_CELL, self._reach.tile, Pose(angle))

    def _scan_levels(self, plan: list[tuple[Pose, list[Level]]]) -> list[Face]:
        pieces = (tile_views(self._pyramid, level, pose, self._reach) for pose, levels in plan for level in levels)
        return self._scan(view for views in pieces for view in views)

    def _scan(self, views: Iterable[View]) -> list[Face]:
        return [face for faces in self._scan_each(views) for face in faces]

    def _scan_each(self, views: Iterable[View]) -> list[list[Face]]:
        tasks: list[list[View]] = []
        before, room = self._scanned, 0.0
        for view in views:
            if room <= 0:
                tasks.append([])
                room = _PIXELS_PER_TASK
            tasks[-1].append(view)
            room -= math.prod(view.size)
            self._scanned += math.prod(view.size)
        if self._reach.holds_gil and self._scanned > before:
            # Processes that an earlier step has started cost nothing more.
            per_process = math.ceil(len(tasks) * _PIXELS_PER_PROCESS / self._scanned)
        else:
            per_process = 0
        found = map_parallel(partial(_scan_views, self._scanner), tasks, self._n_threads, per_process=per_process)
        return [faces for task in found for faces in task]

    def _settled(self, sightings: list[Face], upright: set[float]) -> list[Face]:
        """One face for each that was seen and holds up. `upright` has the angles that need no more than usual."""
        height, width = self._pyramid.shape
        ranked = [face for face in _best_first(sightings) if _shows(face, width, height)]
        if self._thresholds is None:
            return distinct(ranked)
        least = 0 if self._covering else min(_WORTH_A_LOOK, self._thresholds.naming)
        usual = distinct(face for face in ranked if face.angle in upright and face.score >= least)
        usual_index = FaceIndex(usual)

        def is_better_rotated(face: Face) -> bool:
            same = usual_index.same_as(face)
            return face.score >= max(_WORTH_A_LOOK, _rank(same) if same else 0)

        rotated = distinct(face for face in ranked if face.angle not in upright and is_better_rotated(face))
        # A clear face is covered whatever a close-up shows. To name it, the close-ups also settle its box and angle.
        index = FaceIndex(ranked)
        clear = {face for face in usual + rotated if self._covering and _is_clear_and_whole(face, index)}
        looked = [face for face in usual + rotated if face in clear]
        looked += self._looked_at([face for face in usual + rotated if face not in clear])
        looked = [face for face in looked if face.angle in upright or face.score >= SURE]
        faces = distinct(face for face in _best_first(looked) if _shows(face, width, height))
        faces = accepted(faces, self._thresholds, self._covering)
        return [with_all_sightings(face, index) for face in faces] if self._covering else faces

    def _looked_at(self, faces: list[Face]) -> list[Face]:
        def close_ups(face: Face) -> Iterable[View]:
            # A face that the edge cuts has no outline, so it shows only where its features are large.
            zoom = 3 if face.size >= 2 * self._reach.smallest and _is_cut(face, *self._pyramid.shape[::-1]) else 1
            for size, side, mirrored in _CLOSE_UPS:
                yield self._pyramid.close_up(face, zoom * size, zoom * side, Pose(face.angle, mirrored))

        views = chain.from_iterable(map(close_ups, faces))
        seen = iter(self._scan_each(views))
        revised = [_revised(face, list(islice(seen, len(_CLOSE_UPS)))) for face in faces]
        return [
            replace(new, score=max(old.score, new.score)) if self._is_trusted(old) else new
            for old, new in zip(faces, revised, strict=True)
        ]

    def _is_trusted(self, face: Face) -> bool:
        return self._trusts_cut_faces and face.score >= _PLAIN and _is_cut(face, *self._pyramid.shape[::-1])


def _is_clear_and_whole(face: Face, sightings: FaceIndex) -> bool:
    """A part of a face that a tile cuts off can score as well as all of it, and would count as a second face."""
    if face.score < _CLEAR:
        return False
    return math.prod(face.box[2:]) >= _WHOLE_SHARE * math.prod(with_all_sightings(face, sightings).box[2:])


def _revised(face: Face, close_ups: list[list[Face]]) -> Face:
    """With the mean of its score and its better close-up's, and with the mean of the boxes that agree."""
    looks = [look for seen in close_ups for look in _best_first(filter(partial(is_same, face), seen))[:1]]
    score = (face.score + max((look.score for look in looks), default=0)) / 2
    agreeing = [face, *looks]
    box = np.average([each.box for each in agreeing], axis=0, weights=[each.score for each in agreeing])
    return replace(face, box=tuple(box.tolist()), score=score)


def _scan_views(scanner: Scanner, views: list[View]) -> list[list[Face]]:
    found, reach = [view.scan(scanner) for view in views], scanner.reach
    for view, faces in zip(views, found, strict=True):
        if reach.capacity and len(faces) >= reach.capacity:
            faces += chain.from_iterable(_scan_views(scanner, view.quarters(reach.smallest)))
    return found


def _rank(face: Face) -> float:
    return face.score + _UPRIGHT_BONUS * (face.angle == 0)


def _best_first(faces: Iterable[Face]) -> list[Face]:
    return sorted(faces, key=_rank, reverse=True)


def _shows(face: Face, width: int, height: int) -> bool:
    x, y, across, down = face.box
    return -across < x < width and -down < y < height


def _is_cut(face: Face, width: int, height: int) -> bool:
    x, y, across, down = face.box
    return min(x, y, width - x - across, height - y - down) < 0.05 * face.size
