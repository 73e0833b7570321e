"""Writes and reads clips with PyAV alone, and draws scenes whose faces are known."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from lbpcore.experiments.demo import portrait

CODECS = {".webm": "libvpx-vp9", ".gif": "gif"}
HEAD = np.asarray(Image.fromarray(portrait()[40:200, 144:304]).resize((80, 80)))
FACE = (18, 16, 44, 52)
"""Within `HEAD`, from the hairline to the chin."""


def backdrop(seed=0, shape=(128, 256)):
    grain = gaussian_filter(np.random.default_rng(seed).normal(size=shape), 5)
    return np.clip(140 + 25 * grain / grain.std(), 0, 255).astype(np.uint8)


def scene(*heads, seed=0, shape=(128, 256)):
    """Each head is x, y and optionally its pixels. A later one is in front."""
    image = Image.fromarray(backdrop(seed, shape))
    for x, y, *pixels in heads:
        image.paste(Image.fromarray(pixels[0] if pixels else HEAD), (x, y))
    return np.asarray(image.convert("RGB"))


def write_clip(path, frames, times=None, sound=None, pixel_format="yuv420p", prepare=None, **options):
    """`times` are in milliseconds, and `sound` names a codec. `prepare` takes the container and the video stream."""
    times = range(0, 40 * len(frames), 40) if times is None else times
    with av.open(path, "w", options=options) as container:
        quality = {} if path.suffix == ".gif" else {"crf": "12"}
        stream = container.add_stream(CODECS.get(path.suffix, "libx264"), 25, quality)
        codec = stream.codec_context
        codec.height, codec.width = frames[0].shape[:2]
        codec.pix_fmt, codec.time_base = "gray" if path.suffix == ".gif" else pixel_format, Fraction(1, 1000)
        voice = sound and container.add_stream(sound, 48_000, layout="mono")
        if prepare:
            prepare(container, stream)
        for time, pixels in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = time, codec.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if voice:
            tone = np.sin(np.arange(48 * (times[-1] + 40), dtype=np.float32) / 20)[None] / 2
            samples = av.AudioFrame.from_ndarray(tone, "flt", "mono")
            samples.sample_rate, samples.pts = 48_000, 0
            container.mux([*voice.encode(samples), *voice.encode(None)])
    return path


def read_clip(path):
    """The frames as they are stored, and their times in milliseconds."""
    with av.open(path) as container:
        frames = list(container.decode(video=0))
    return np.array([each.to_ndarray(format="rgb24") for each in frames]), [round(1000 * each.time) for each in frames]


def read_sound(path):
    with av.open(path) as container:
        return np.hstack([each.to_ndarray() for each in container.decode(audio=0)])[0]


def is_covered(frame, x, y):
    """Whether the face of a head at this place is plain grey, as far as it is in the frame."""
    left, top = x + FACE[0], y + FACE[1]
    part = frame[max(0, top) : top + FACE[3], max(0, left) : max(0, left + FACE[2])]
    return bool((np.abs(part.astype(int) - 128) <= 12).all())
