"""Writes a video like one that was read: with its timing, rotation, colours and sound, and with nothing else of it."""

from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.images.video import Frame, Video, pyav

MUXERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm", ".gif": "gif"}
"""FFmpeg's name for each kind of file that is written."""

_H264 = "libx264", {"crf": "20", "preset": "veryfast", "bf": "0"}  # Without B-frames, each packet keeps its duration.
_ENCODERS = {
    "webm": ("libvpx-vp9", {"crf": "30", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}),
    "gif": ("gif", {"gifflags": "0"}),
}
_MP4_SOUND = {"aac", "mp3", "mp3float", "ac3", "eac3", "alac", "opus"}  # Players know no other in such a file.


def write_video(
    file: BinaryIO,
    suffix: str,
    video: Video,
    edit: Callable[[Frame], object],
    *,
    audio: bool,
    comment: str,
    threads: int,
) -> None:
    """`edit` changes each frame's pixels in place. No sample of the source's picture is copied, so none survives it."""
    av, muxer = pyav(), MUXERS[suffix.lower()]
    with video.contents(deep=True) as (sounds, items), av.open(file, "w", format=muxer) as container:
        container.metadata["comment"] = comment
        pictures = _PictureWriter(container, video, threads)
        kept = sounds if audio and muxer != "gif" else []
        writers = {stream.index: _sound_writer(container, stream, video) for stream in kept}
        for item in items:
            if isinstance(item, Frame):
                edit(item)
                pictures.write(item)
            elif item.stream.index in writers:
                writers[item.stream.index](item)
        pictures.finish()


class _PictureWriter:
    def __init__(self, container: Any, video: Video, threads: int) -> None:
        self._container, self._video, self._is_gif = container, video, container.format.name == "gif"
        name, options = _ENCODERS.get(container.format.name, _H264)
        self._stream = container.add_stream(name, video.rate, options)
        self._reformatter = pyav().video.reformatter.VideoReformatter()
        self._durations: dict[int, int] = {}
        codec = self._stream.codec_context
        # Chroma at half the size needs even sides.
        codec.width, codec.height = (side if self._is_gif else side + side % 2 for side in video.size)
        codec.pix_fmt = "pal8" if self._is_gif else "yuv420p10le" if video.colours.is_deep else "yuv420p"
        self._stream.time_base = codec.time_base = video.time_base
        codec.thread_count, codec.thread_type = threads, "AUTO"
        codec.colorspace, codec.color_primaries, codec.color_trc, _ = video.colours
        codec.color_range = pyav().video.reformatter.ColorRange.MPEG
        if video.pixel_shape:
            codec.sample_aspect_ratio = video.pixel_shape
        if video.display_matrix:
            self._stream.set_display_matrix(video.display_matrix)

    def write(self, frame: Frame) -> None:
        picture = _with_palette(frame.stored) if self._is_gif else self._as_yuv(frame.stored)
        picture.pts, picture.time_base = frame.pts, self._video.time_base
        self._durations[frame.pts] = frame.duration
        self._mux(self._stream.encode(picture))

    def finish(self) -> None:
        self._mux(self._stream.encode(None))

    def _as_yuv(self, rgb: Array) -> Any:
        codec = self._stream.codec_context
        if rgb.shape[:2] != (codec.height, codec.width):
            rgb = np.pad(rgb, ((0, codec.height - rgb.shape[0]), (0, codec.width - rgb.shape[1]), (0, 0)), "edge")
        picture = pyav().VideoFrame.from_ndarray(rgb, "rgb24" if rgb.dtype == np.uint8 else "rgb48le")
        settings = {"dst_colorspace": self._video.colours.conversion, "dst_color_range": "MPEG", "threads": 1}
        return self._reformatter.reformat(picture, format=codec.pix_fmt, **settings)

    def _mux(self, packets: Iterable[Any]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, packet.duration)
            self._container.mux(packet)


def _with_palette(rgb: Array) -> Any:
    image = Image.fromarray(rgb).quantize(256, Image.Quantize.FASTOCTREE)
    colours, palette = np.reshape(image.getpalette() or [], (-1, 3)), np.full((256, 4), 255, np.uint8)
    palette[: len(colours), 1:] = colours  # PyAV takes alpha first.
    return pyav().VideoFrame.from_ndarray((np.asarray(image), palette), "pal8")


def _sound_writer(container: Any, source: Any, video: Video) -> Callable[[Any], None]:
    """It takes the source's packets, and copies them if the new file can hold them. Otherwise they become AAC."""
    if source.codec_context is None:
        raise ValueError(f"{video.path} has sound of a kind that cannot be read; --no-audio leaves it out")
    name = source.codec_context.codec.canonical_name
    is_copied = name in _MP4_SOUND if container.format.name == "mp4" else name in container.supported_codecs
    if is_copied:
        target = container.add_stream_from_template(source)
        target.metadata.clear()
    else:
        target = container.add_stream("aac", 48_000, layout="mono" if source.codec_context.channels == 1 else "stereo")

    def copy(packet: Any) -> None:
        if packet.size:
            packet.stream = target
            container.mux(packet)

    def convert(packet: Any) -> None:
        for sound in packet.decode():
            container.mux(target.encode(sound))
        if not packet.size:  # An empty packet ends the stream.
            container.mux(target.encode(None))

    return copy if is_copied else convert
