"""`deappear_video`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from lbpcore._arguments import Array, whole_number
from lbpcore._errors import UsageError
from lbpcore._runtime import Progress, progress_callback, thread_count
from lbpcore.faces import Detector
from lbpcore.images.drawing import Label, with_boxes
from lbpcore.images.folders import start_of
from lbpcore.images.video import Frame, Video
from lbpcore.images.video_writing import MUXERS, write_video
from lbpcore.privacy import sealed
from lbpcore.privacy.boxes import rectangles
from lbpcore.privacy.covers import MARGIN, Cover, Plan, check_margin, detectors_for, plan_covers
from lbpcore.privacy.hiding import SOFTWARE, check_style
from lbpcore.privacy.originals import shared_copy
from lbpcore.privacy.sealed import Style
from lbpcore.storage.files import FilePath, check_not_inputs
from lbpcore.storage.keys import Key, optional_key
from lbpcore.video.tracking import tracks_of
from lbpcore.video.tracks import Tracks


def deappear_video(
    video: FilePath,
    output: FilePath,
    key: Key | None,
    *,
    keep: Collection[int] = (),
    boxes: ArrayLike = (),
    style: Style = "solid",
    margin: float = MARGIN,
    audio: bool = True,
    detector: Detector | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> Tracks:
    """Hide the faces in a video, and return their tracks. It needs the `[video]` and `[face]` extras.

    Parameters
    ----------
    video : path
        An MP4, MOV, MKV, WebM or GIF file. One without a face is a ValueError.
    output : path
        An MP4 file, or one of the video's own kind. An earlier file is replaced.
    key : bytes from `keygen`, the path of a key file, or None
        The original file goes under it to `output` + ".sealed", for `reappear_file`. None hides the faces for good.
    keep : numbers of tracks
        These stay visible. `lbpcore.video.find_tracks` gives the numbers beforehand.
    boxes : (x, y, width, height) for each
        Places to cover as well, in every frame.
    audio : bool
        Whether to keep the sound. A voice identifies its owner.
    style, margin, detector
        As in `deappear`.
    """
    secret, source, target = optional_key(key), Video(video), Path(output)
    if target.suffix.lower() not in suffixes_for(source.path):
        raise UsageError(f"{target} must end in {' or '.join(suffixes_for(source.path))}")
    check_not_inputs([target], [source.path])
    painter = Painter(source, [whole_number("keep", number) for number in keep], boxes, style, margin, audio)
    tracks = tracks_of(source, detectors_for(detector, None), n_threads, progress)
    with shared_copy(source.path, target, secret) as file:
        painter.write(file, target.suffix, tracks, n_threads, progress)
    return tracks


def suffixes_for(video: Path) -> list[str]:
    """Those that its hidden copy may have. The first is its own, unless that does not fit its contents."""
    own = video.suffix.lower()
    own = ".gif" if start_of(video).startswith(b"GIF8") else own if own in MUXERS and own != ".gif" else ".mp4"
    return list(dict.fromkeys([own, ".mp4"]))


@dataclass(frozen=True)
class Painter:
    """How a video's faces are covered. Bad settings fail when it is made, before any search."""

    video: Video
    keep: Collection[int]
    boxes: ArrayLike
    style: Style
    margin: float
    audio: bool

    def __post_init__(self) -> None:
        check_style(self.style)
        check_margin(self.margin)
        rectangles(self.boxes, self.video.shape)

    def covers_in(self, tracks: Tracks, frame: int) -> list[tuple[Cover, int]]:
        """Each with its track's number, or 0."""
        shape = self.video.shape
        own = [(Cover.of_box(box), 0) for box in rectangles(self.boxes, shape)]
        return [(Cover.of_face(face, self.margin, shape), number) for face, number in tracks.faces_in(frame)] + own

    def plan(self, covers: Sequence[tuple[Cover, int]]) -> Plan:
        kept = [place for place, (_, number) in enumerate(covers, 1) if number in self.keep]
        return plan_covers([cover for cover, _ in covers], kept, self.video.shape)

    def write(
        self,
        file: BinaryIO,
        suffix: str,
        tracks: Tracks,
        n_threads: int | None,
        progress: Progress,
        numbered: bool = False,
    ) -> None:
        """`numbered` also draws each cover's outline and its track's number, for a preview."""
        tracks.check_numbers(self.keep)
        if len(tracks.steps) == 0 and np.size(self.boxes) == 0:
            raise ValueError(f"no face was found in {self.video.path}; --box names a place to cover")
        indices, report = count(), progress_callback(progress, "Writing")

        def edit(frame: Frame) -> None:
            if (index := next(indices)) >= len(tracks.pts) or tracks.pts[index] != frame.pts:
                raise ValueError(f"{self.video.path} has changed since its faces were found")
            self._paint(frame.pixels, self.covers_in(tracks, index), numbered)
            if report:
                report(index + 1, len(tracks.pts))

        write_video(file, suffix, self.video, edit, audio=self.audio, comment=SOFTWARE, threads=thread_count(n_threads))

    def _paint(self, pixels: Array, covers: Sequence[tuple[Cover, int]], numbered: bool) -> None:
        sealed.paint(pixels, self.plan(covers), self.style)
        if numbered:
            labels = [
                Label(cover.whole, str(number or ""), "red" if number in self.keep else "lime")
                for cover, number in covers
            ]
            scale = np.iinfo(pixels.dtype).max // 255
            pixels[:] = np.asarray(with_boxes((pixels // scale).astype(np.uint8), labels), pixels.dtype) * scale
