"""Reads the frames and the sound of a video, one at a time, with PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._extras import import_extra
from lbpcore.images.folders import start_of
from lbpcore.images.formats import VIDEO, refusal
from lbpcore.storage.files import FilePath, check_regular

MAX_FRAMES = 2**21
MAX_SECONDS = 24 * 3600
MAX_PIXELS = 8192 * 4352

_DEMUXERS = "mov,matroska,gif"  # Others can name further files or addresses for FFmpeg to open.
_SLACK_SECONDS = 0.1  # A file may end so long before the time that it states.
_RGB_MATRIX, _BT601_MATRIX = 0, 6  # Code points of ITU-T H.273.
_MATRICES = {1: "ITU709", 7: "SMPTE240M", 9: "BT2020", 10: "BT2020"}


class Frame(NamedTuple):
    stored: Array
    """RGB, in the file's own orientation."""
    pixels: Array
    """A view of that as it is displayed."""
    pts: int
    """When it is shown, in the video's `time_base`."""
    duration: int


class Colours(NamedTuple):
    """H.273's code points. The matrix is undone when a frame is read, and the other two are kept beside the pixels."""

    matrix: int
    primaries: int
    transfer: int
    is_deep: bool

    @property
    def conversion(self) -> str:
        """PyAV's name for the matrix."""
        return _MATRICES.get(self.matrix, "ITU601")


def pyav() -> Any:
    return import_extra("av", "video", "Video")


def is_video(path: Path) -> bool:
    """Whether it is one by its first bytes or its suffix, or is a GIF file of several frames."""
    if not (start := start_of(path)).startswith(b"GIF8"):
        return refusal(path.suffix, start) == VIDEO
    try:
        with Image.open(path) as image:
            return bool(getattr(image, "is_animated", False))
    except Exception:  # The photo reader will name what is wrong with it.
        return False


class Video:
    """A file's main video stream and its sound. Whatever is wrong with the file is a ValueError that names it."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        with self._opened() as (container, stream), self._errors_named():
            if (seconds := (container.duration or 0) / 1e6) > MAX_SECONDS:
                raise ValueError(f"it is longer than the limit of {MAX_SECONDS // 3600} hours")
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise ValueError(f"its frames are larger than the limit of {MAX_PIXELS:,} pixels")
            if (first := next(container.decode(stream), None)) is None:
                raise ValueError("it has no frame")
            self.size: tuple[int, int] = first.width, first.height
            """As it is stored."""
            self.time_base = Fraction(stream.time_base.numerator, stream.time_base.denominator)
            rate = stream.average_rate or stream.guessed_rate or Fraction(25)
            self.rate = Fraction(rate.numerator, rate.denominator)
            self.expected_frames = int(stream.frames or round(seconds * self.rate))
            self.pixel_shape = stream.sample_aspect_ratio
            self.is_gif = container.format.name == "gif"
            shown = first.side_data.get("DISPLAYMATRIX")
            self.display_matrix = None if shown is None else np.frombuffer(bytes(shown), np.int32).tolist()
            matrix = _BT601_MATRIX if first.format.is_rgb or first.colorspace == _RGB_MATRIX else first.colorspace
            is_deep = first.format.components[0].bits > 8
            self.colours = Colours(int(matrix), int(first.color_primaries), int(first.color_trc), is_deep)
            self.comment: str = {name.lower(): text for name, text in container.metadata.items()}.get("comment", "")

    @property
    def shape(self) -> tuple[int, ...]:
        """The height and the width as it is displayed."""
        return tuple(self._upright(np.broadcast_to(0, self.size[::-1])).shape)

    def frames(self) -> Iterator[Frame]:
        """In 8 bits. A file that is cut short fails at its end."""
        with self.contents(deep=False) as (_, items):
            yield from (item for item in items if isinstance(item, Frame))

    @contextmanager
    def contents(self, deep: bool) -> Iterator[tuple[list[Any], Iterator[Any]]]:
        """PyAV's audio streams, and each `Frame` and each packet of those, in the file's order."""
        with self._opened() as (container, stream):
            yield list(container.streams.audio), self._items(container, stream, deep)

    def frame_at(self, pts: int) -> Frame:
        """The first that is not earlier."""
        with self._opened() as (container, stream), self._errors_named():
            if not self.is_gif:  # Each of its frames builds on all before it.
                container.seek(pts, stream=stream)
            for decoded in container.decode(stream):
                if decoded.pts is None or decoded.pts >= pts:
                    return self._frame(decoded, pts, pyav().video.reformatter.VideoReformatter(), deep=False)
            raise ValueError("it ends too soon")

    def _items(self, container: Any, stream: Any, deep: bool) -> Iterator[Any]:
        reformatter, count, end = pyav().video.reformatter.VideoReformatter(), 0, 0.0
        last: Frame | None = None
        stream.codec_context.options = {"err_detect": "explode"}  # It would otherwise paint over damage.
        with self._errors_named():
            for packet in container.demux():
                if packet.is_corrupt:
                    raise ValueError("it is damaged or cut short")
                if packet.pts is not None:
                    end = max(end, float(packet.time_base) * (packet.pts + (packet.duration or 0)))
                if packet.stream.type == "audio":
                    yield packet
                for decoded in packet.decode() if packet.stream.index == stream.index else ():
                    if decoded.is_corrupt or decoded.decode_error_flags:
                        raise ValueError(f"it is damaged at frame {count + 1:,}")
                    if (count := count + 1) > MAX_FRAMES:
                        raise ValueError(f"it is longer than the limit of {MAX_FRAMES:,} frames")
                    pts = decoded.pts if decoded.pts is not None else last.pts + last.duration if last else 0
                    yield (last := self._frame(decoded, max(pts, last.pts + 1) if last else pts, reformatter, deep))
            self._check_whole(container, end)

    def _check_whole(self, container: Any, end: float) -> None:
        if self.is_gif:
            with self.path.open("rb") as file:
                file.seek(max(0, self.path.stat().st_size - 64))
                if not file.read().rstrip(b"\0\r\n").endswith(b"\0;"):
                    raise ValueError("it is cut short")
        elif end < (stated := (container.duration or 0) / 1e6) - max(_SLACK_SECONDS, 2 / float(self.rate)):
            raise ValueError(f"it is cut short: it ends after {end:.1f} of its {stated:.1f} seconds")

    def _frame(self, decoded: Any, pts: int, reformatter: Any, deep: bool) -> Frame:
        kind = "rgb48le" if deep and self.colours.is_deep else "rgb24"
        rgb = reformatter.reformat(decoded, *self.size, kind, src_colorspace=self.colours.conversion, threads=1)
        stored = np.array(rgb.to_ndarray())
        return Frame(
            stored, self._upright(stored), pts, decoded.duration or max(1, round(1 / self.rate / self.time_base))
        )

    def _upright(self, stored: Array) -> Array:
        """The matrix takes a stored (x, y) to the displayed (a x + c y, b x + d y)."""
        a, b, _, c, d, *_ = self.display_matrix or [1, 0, 0, 0, 1]
        view, across, down = (stored.swapaxes(0, 1), c, b) if abs(b) > abs(a) else (stored, a, d)
        return view[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        av = pyav()
        check_regular(self.path)
        with self.path.open("rb") as file:
            try:
                container = av.open(file, container_options={"format_whitelist": _DEMUXERS})
            except av.FFmpegError as error:
                raise ValueError(
                    f"{self.path} is damaged or cut short, or is no MP4, MOV, MKV, WebM or GIF file"
                ) from error
            with container:
                # A cover picture counts as a video stream too.
                moving = [
                    each
                    for each in container.streams.video
                    if not each.disposition & av.stream.Disposition.attached_pic
                ]
                if not moving or moving[0].codec_context is None:
                    raise ValueError(f"{self.path} has no video that can be read")
                yield container, moving[0]

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except pyav().FFmpegError as error:
            raise ValueError(f"{self.path} cannot be read: it is damaged or cut short ({error.strerror})") from error
        except ValueError as error:
            raise ValueError(f"{self.path} cannot be read: {error}") from error
