"""Colour spaces, and the conversion of stored samples to grey or RGB with straight alpha."""

import struct
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from lbpcore._arguments import Array

MAX_PROFILE_BYTES = 2**28
COLOUR_CHUNKS = (b"cICP", b"sRGB", b"gAMA", b"cHRM", b"mDCV", b"cLLI")
"""The chunks in which PNG describes a colour space without a profile."""

# Code points of ITU-T H.273, which HEIF, JPEG XL and PNG share.
SRGB_PRIMARIES = 1
SRGB_TRANSFER = 13
_UNSPECIFIED = 2


@dataclass(frozen=True)
class ColourSpace:
    """How a picture's samples are to be shown. With neither field, viewers take them for sRGB."""

    profile: bytes | None = field(default=None, repr=False)
    """An ICC profile."""
    chunks: Mapping[bytes, bytes] = field(default_factory=dict)
    """The data of any of `COLOUR_CHUNKS`."""

    @classmethod
    def from_code_points(cls, primaries: int, transfer: int) -> Self:
        points = (
            SRGB_PRIMARIES if primaries == _UNSPECIFIED else primaries,
            SRGB_TRANSFER if transfer == _UNSPECIFIED else transfer,
        )
        # The last two bytes say that the samples are RGB and use their full range.
        return cls() if points == (SRGB_PRIMARIES, SRGB_TRANSFER) else cls(None, {b"cICP": bytes([*points, 0, 1])})


def fixed_point(values: Iterable[float]) -> bytes:
    """A gamma or chromaticities as PNG stores them."""
    return b"".join(struct.pack(">I", round(value * 100_000)) for value in values)


def profile_space(profile: bytes | None) -> bytes:
    """The samples that an ICC profile is for, such as b"RGB ", b"GRAY" or b"CMYK"."""
    return (profile or b"")[16:20]


def full_range(samples: Array, highest: int) -> Array:
    """Samples of 0 to `highest`, scaled to fill uint8 or uint16, so that white is white. No two levels become one."""
    if samples.dtype.kind not in "bu" or highest > 65535:
        return samples
    dtype = np.dtype(np.uint8 if highest <= 255 else np.uint16)
    white = 255 if dtype == np.uint8 else 65535
    if highest == white:
        return samples.astype(dtype, copy=False)
    levels = np.rint(np.arange(white + 1) * (white / highest)).clip(0, white).astype(dtype)
    return np.asarray(levels[samples.astype(dtype, copy=False)])


def _white(samples: Array) -> int:
    return 1 if samples.dtype.kind == "f" else int(np.iinfo(samples.dtype).max)


def _as_type_of(samples: Array, values: Array) -> Array:
    rounded = values if samples.dtype.kind == "f" else np.rint(values).clip(0, _white(samples))
    return np.asarray(rounded, samples.dtype)


def straight_alpha(pixels: Array) -> Array:
    """Divides colours that were multiplied by the last channel."""
    alpha = pixels[..., -1]
    gain = np.divide(_white(pixels), alpha, out=np.zeros(alpha.shape), where=alpha > 0)
    colours = (_as_type_of(pixels, channel * gain) for channel in np.moveaxis(pixels[..., :-1], -1, 0))
    return np.dstack([*colours, alpha])


def rgb_from_cmyk(inks: Array, profile: bytes | None) -> Array:
    """sRGB by the inks' profile. Without one that works, each ink simply takes its share of the light."""
    if profile and profile_space(profile) == b"CMYK" and inks.dtype in (np.uint8, np.uint16):
        with suppress(RuntimeError):
            return _srgb(inks, profile, "cmyk", inks.dtype)
    white = _white(inks)
    light = 1 - inks[..., 3] / white
    return np.dstack([_as_type_of(inks, (white - ink) * light) for ink in np.moveaxis(inks[..., :3], -1, 0)])


def rgb_from_lab(lab: Array, dtype: np.dtype[np.generic]) -> Array:
    """sRGB from float32 CIELAB under D50, with lightness from 0 to 100."""
    import imagecodecs

    return _srgb(lab, imagecodecs.cms_profile("lab4"), "lab", dtype)


def _srgb(samples: Array, profile: bytes, space: str, dtype: np.dtype[np.generic]) -> Array:
    import imagecodecs

    target = imagecodecs.cms_profile("srgb")
    return imagecodecs.cms_transform(
        np.ascontiguousarray(samples), profile, target, colorspace=space, outcolorspace="rgb", outdtype=dtype
    )
