"""JPEG XL, through imagecodecs. That gives the upright pixels alone, so the header is read for what they mean."""

from dataclasses import dataclass

import imagecodecs
import numpy as np

from lbpcore.images.colour import SRGB_PRIMARIES, ColourSpace, fixed_point, full_range, straight_alpha
from lbpcore.images.formats import jpeg
from lbpcore.images.formats.boxes import list_boxes
from lbpcore.images.formats.stored import SeveralPicturesError, Stored, check_size

_HEADER_BYTES = 4096
_ASPECT_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))

# Values of the header's enumerations. Those of primaries and transfer functions are mostly ITU-T H.273's.
_ALPHA, _RGB, _GREY, _D65, _CUSTOM, _P3 = 0, 0, 1, 1, 2, 11
_H273_DISPLAY_P3 = 12
_D65_XY = (0.3127, 0.329)
_PRIMARIES_XY = {
    SRGB_PRIMARIES: (0.64, 0.33, 0.3, 0.6, 0.15, 0.06),
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    _P3: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
}


def decode(data: bytes) -> Stored:
    boxes = [(b"jxlc", memoryview(data))] if data.startswith(b"\xff") else list(list_boxes(data))
    parts = (
        contents[4 * (kind == b"jxlp") :][:_HEADER_BYTES] for kind, contents in boxes if kind in (b"jxlc", b"jxlp")
    )
    header = _read_header(_Bits(b"".join(parts)[2:_HEADER_BYTES]))
    if any(kind == b"jbrd" for kind, _ in boxes):  # It is a JPEG file, packed without loss.
        return jpeg.decode(bytes(imagecodecs.jpegxl_decode_jpeg(data, numthreads=1)))
    pixels = full_range(np.atleast_3d(imagecodecs.jpegxl_decode(data)), 2**header.bits - 1)
    pixels = straight_alpha(pixels) if header.premultiplied else pixels
    if header.space is None:
        return Stored(pixels, loss="has a colour space that cannot be copied from JPEG XL; convert it to PNG first")
    return Stored(pixels, space=header.space)


class _Bits:
    """The fields of ISO/IEC 18181-1, which are packed from each byte's lowest bit."""

    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int = 1) -> int:
        self._rest, value = divmod(self._rest, 1 << count)
        return value

    def choose(self, *choices: tuple[int, int]) -> int:
        """Two bits choose an offset, and the number of further bits that are added to it."""
        offset, count = choices[self.take(2)]
        return offset + self.take(count)

    def enumeration(self) -> int:
        return self.choose((0, 0), (1, 0), (2, 4), (18, 6))

    def size(self) -> tuple[int, int]:
        small = self.take()

        def side() -> int:
            return 8 * (1 + self.take(5)) if small else self.choose((1, 9), (1, 13), (1, 18), (1, 30))

        height, ratio = side(), self.take(3)
        return height * _ASPECT_RATIOS[ratio - 1][0] // _ASPECT_RATIOS[ratio - 1][1] if ratio else side(), height

    def skip_preview_size(self) -> None:
        sides = ((16, 0), (32, 0), (1, 5), (33, 9)) if self.take() else ((1, 6), (65, 8), (321, 10), (1345, 12))
        self.choose(*sides)
        if not self.take(3):
            self.choose(*sides)

    def depth(self) -> int:
        if not self.take():
            return self.choose((8, 0), (10, 0), (12, 0), (1, 6))
        bits = self.choose((32, 0), (16, 0), (24, 0), (1, 6))
        self.take(4)  # The length of a float's exponent.
        return bits

    def coordinates(self, count: int) -> tuple[float, ...]:
        packed = (self.choose((0, 19), (2**19, 19), (2**20, 20), (2**21, 21)) for _ in range(count))
        return tuple((-(each + 1) if each % 2 else each) / 2e6 for each in packed)


@dataclass
class _Header:
    bits: int = 8
    premultiplied: bool = False
    space: ColourSpace | None = None
    """None if PNG cannot describe it, or if it is a profile, which is compressed with the pixels."""


def _read_header(bits: _Bits) -> _Header:
    check_size(*bits.size())
    if bits.take():  # Everything has its default.
        return _Header(space=ColourSpace())
    if bits.take():
        bits.take(3)  # The orientation, which the decoder applies.
        if bits.take():
            bits.size()
        if bits.take():
            bits.skip_preview_size()
        if bits.take():
            raise SeveralPicturesError
    header = _Header(bits.depth())
    bits.take()  # Whether 16 bits suffice for decoding.
    extra_channels = bits.choose((0, 0), (1, 0), (2, 4), (1, 12))
    described = extra_channels == 1 and not bits.take()
    if extra_channels > 1 or (described and bits.enumeration() != _ALPHA):
        raise ValueError("its channels are not grey or RGB with alpha")
    if described:
        bits.depth()
        bits.choose((0, 0), (3, 0), (4, 0), (1, 3))  # The channel's subsampling.
        bits.take(8 * bits.choose((0, 0), (0, 4), (16, 5), (48, 10)))  # Its name.
        header.premultiplied = bool(bits.take())
    bits.take()  # Whether it is coded in XYB, which the decoder undoes.
    header.space = ColourSpace() if bits.take() else _colour_space(bits)
    return header


def _colour_space(bits: _Bits) -> ColourSpace | None:
    if bits.take() or (model := bits.enumeration()) not in (_RGB, _GREY):
        return None
    white = bits.enumeration()
    white_xy = bits.coordinates(2) if white == _CUSTOM else _D65_XY if white == _D65 else None
    primaries = bits.enumeration() if model == _RGB else SRGB_PRIMARIES
    primaries_xy = bits.coordinates(6) if primaries == _CUSTOM else _PRIMARIES_XY.get(primaries)
    if not bits.take():  # A named transfer function, and not a gamma.
        points = _H273_DISPLAY_P3 if primaries == _P3 else primaries, bits.enumeration()
        return ColourSpace.from_code_points(*points) if white == _D65 and primaries != _CUSTOM else None
    if not (white_xy and primaries_xy) or min(white_xy + primaries_xy) < 0:
        return None
    return ColourSpace(
        None, {b"gAMA": fixed_point([bits.take(24) / 1e7]), b"cHRM": fixed_point(white_xy + primaries_xy)}
    )
