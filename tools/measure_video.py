"""Measures how often `deappear` covers the faces in videos, beside deface. docs/video.md has the protocol."""

import argparse
import json
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np
from measure_covering import Labelled, by_deface, centerface, outcome, read_crowds
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore.images.video import Video
from lbpcore.privacy.covers import MARGIN, Cover
from lbpcore.video import find_tracks

_LEAST_WIDTH, _LEAST_LABELLED_WIDTH = 20, 10
_PAN_FRAMES, _PAN_RATE, _WINDOW = 30, 25, (0.6, 0.85)
_LEAST_SHOWN = 0.5
_SURE_LABEL = 0.4


def pan(photo: Labelled) -> Iterator[Labelled]:
    """A window that crosses the photo from corner to corner, with the shown part of each face that is half in it."""
    whole = np.array(photo.pixels.shape[1::-1])
    window = 2 * (whole * _WINDOW // 2).astype(int)
    for share in np.linspace(0, 1, _PAN_FRAMES):
        corner = share * (whole - window)
        image = Image.fromarray(photo.pixels).resize(tuple(window), box=(*corner, *(corner + window)))
        first = photo.boxes[:, :2] - corner
        sizes = (first + photo.boxes[:, 2:]).clip(0, window) - first.clip(0, window)
        shown = sizes.prod(axis=1) >= _LEAST_SHOWN * photo.boxes[:, 2:].prod(axis=1)
        counted = shown & (photo.boxes[:, 2] >= _LEAST_WIDTH)
        yield Labelled(np.asarray(image), np.hstack([first.clip(0, window), sizes])[counted])


def write_clip(path: Path, frames: Sequence[Labelled]) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", _PAN_RATE, {"crf": "23", "preset": "veryfast", "threads": "1"})
        stream.codec_context.height, stream.codec_context.width = frames[0].pixels.shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.pixels, "rgb24")))
        container.mux(stream.encode(None))


def model_labelled(pixels: Array) -> Array:
    """The faces that CenterFace is sure of in the frame at twice its size."""
    larger = np.asarray(Image.fromarray(pixels).resize(tuple(2 * side for side in pixels.shape[1::-1])))
    corners = centerface()(larger, threshold=_SURE_LABEL)[0][:, :4] / 2
    boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
    return np.asarray(boxes[boxes[:, 2] >= _LEAST_LABELLED_WIDTH])


def counts(path: Path, labels: Sequence[Array] | None, every: int = 1) -> Array:
    """The faces over all frames, those that lbpcore covers, and those that deface covers."""
    tracks, total = find_tracks(path, n_threads=1), np.zeros(3, int)
    for index, frame in islice(enumerate(Video(path).frames()), 0, None, every):
        pixels = np.ascontiguousarray(frame.pixels)
        if len(boxes := labels[index] if labels else model_labelled(pixels)):
            ours = [Cover.of_face(face, MARGIN, pixels.shape).whole for face, _ in tracks.faces_in(index)]
            covered = (outcome(find, Labelled(pixels, boxes))[0] for find in (partial(_given, ours), by_deface))
            total += [len(boxes), *map(sum, covered)]
    return total


def _given(boxes: Sequence[Sequence[int]], _pixels: Array) -> Array:
    return np.reshape(boxes, (-1, 4))


def counts_in_pan(photo: Labelled) -> Array:
    frames = list(pan(photo))
    if not any(len(frame.boxes) for frame in frames):
        return np.zeros(3, int)
    with tempfile.TemporaryDirectory() as folder:
        write_clip(path := Path(folder, "pan.mp4"), frames)
        return counts(path, [frame.boxes for frame in frames])


def report(name: str, total: Array) -> None:
    faces, ours, theirs = total.tolist()
    rates = {"lbpcore": f"{ours / max(faces, 1):.2%}", "deface": f"{theirs / max(faces, 1):.2%}"}
    print(json.dumps({"clips": name, "faces": faces} | rates), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="*", help="clips, whose faces CenterFace labels")
    parser.add_argument("--crowds", type=Path, help="a folder of photos to pan over, with boxes.csv")
    parser.add_argument("--every", type=int, default=1, help="label only every so many of a clip's frames")
    options = parser.parse_args()
    if options.crowds:
        totals = map_parallel(counts_in_pan, read_crowds(options.crowds), None, per_process=1)
        for name, first in (("pans that were tuned on", 0), ("the other pans", 1)):
            report(name, np.sum(totals[first::2], axis=0))
    for path in options.videos:
        report(path.name, counts(path, None, options.every))


if __name__ == "__main__":
    main()
