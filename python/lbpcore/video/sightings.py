"""Decides how closely each frame of a video is searched, and searches them on the pool."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from lbpcore._arguments import Array
from lbpcore._parallel import map_stream
from lbpcore._runtime import thread_count
from lbpcore.faces import Detector, Face
from lbpcore.faces.detection.search import Look, search_frame
from lbpcore.images.video import Video
from lbpcore.privacy.covers import found_by_any
from lbpcore.video.motion import Move, Still, is_cut

_SECONDS_BETWEEN_LOOKS = 0.15
_FRAMES_PER_THREAD, _MOST_PIXELS_AHEAD = 15, 70_000_000


class Moment(NamedTuple):
    """A frame, and what is known of it."""

    pixels: Array
    pts: int
    seconds: float
    still: Still
    move: Move | None
    """Of the whole picture, from the frame before. The first frame of a shot has none."""
    look: Look = None
    faces: Sequence[Face] = ()


def searched_frames(video: Video, detectors: Sequence[Detector], n_threads: int | None) -> Iterator[Moment]:
    """Every frame in order, with its faces. They do not depend on the number of threads."""
    count = min(_FRAMES_PER_THREAD * thread_count(n_threads), max(2, _MOST_PIXELS_AHEAD // int(np.prod(video.size))))
    yield from map_stream(partial(_searched, detectors), _with_looks(_moments(video)), n_threads, count)


def _moments(video: Video) -> Iterator[Moment]:
    before = None
    for frame in video.frames():
        still = Still(pixels := np.ascontiguousarray(frame.pixels))
        move = before.move_to(still) if before else None
        yield Moment(
            pixels, frame.pts, float(frame.pts * video.time_base), still, None if move and is_cut(move) else move
        )
        before = still


def _with_looks(moments: Iterator[Moment]) -> Iterator[Moment]:
    """A shot's first and last frames are searched fully, as no later or earlier frame makes up for what they miss."""
    turn, latest = 0, 0.0
    for moment, following in pairwise(chain(moments, [None])):
        assert moment is not None
        if moment.move is None or following is None or following.move is None:
            moment, latest = moment._replace(look="full"), moment.seconds
        elif moment.seconds - latest >= _SECONDS_BETWEEN_LOOKS:
            moment, latest, turn = moment._replace(look=turn), moment.seconds, turn + 1
        yield moment


def _searched(detectors: Sequence[Detector], moment: Moment) -> Moment:
    return moment._replace(faces=found_by_any(detectors, lambda each: search_frame(moment.pixels, each, moment.look)))
