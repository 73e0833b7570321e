"""Hiding the faces in a video, as a whole command with its defaults, beside deface's."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np
from PIL import Image

from benchmarks import data
from benchmarks.harness import Row, measure, wanted

_FRAMES, _RATE = 180, 30


def write_clip(path: Path, faces: Path, width: int, height: int) -> None:
    """A pan to and fro across eight faces, each about a fifth of the frame's height."""
    wall = Image.new("RGB", (768, 512), (120, 140, 160))
    wall.paste(Image.fromarray(data.mosaic(faces, 512)[:256]), (128, 128))
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", _RATE, {"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = width, height
        for index in range(_FRAMES):
            left = 64 + 60 * np.sin(index / 30)
            frame = wall.resize((width, height), Image.Resampling.BILINEAR, (left, 76, left + 640, 436))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(frame), "rgb24")))
        container.mux(stream.encode(None))


def _run(folder: str, *command: str) -> int:
    """The most memory that it held, in bytes."""
    program = Path(sys.executable).with_name(command[0])
    with subprocess.Popen(
        [program, *command[1:]], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed")
    return 1024 * usage.ru_maxrss


def rows(faces: Path) -> Iterator[Row]:
    for width, height in ((1920, 1080), (640, 360)):
        if wanted(work := f"`lbpcore deappear`: {_FRAMES} frames of {height}p, whole command"):
            with tempfile.TemporaryDirectory() as folder:
                write_clip(Path(folder, "clip.mp4"), faces, width, height)
                ours = "lbpcore deappear clip.mp4 --no-key -o out.mp4 --force"
                mine, theirs = (
                    measure(partial(_run, folder, *each.split()), int, long=0) for each in (ours, "deface clip.mp4")
                )
            note = f"{_FRAMES / mine.seconds:.1f} frames a second, {mine.outcome / 1e9:.2f} GB"
            yield Row(work, "deface", mine, theirs, 2, note)
