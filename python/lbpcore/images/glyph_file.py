"""Glyph files: a grey PNG for codes of up to 8 bits, an RGB PNG with red on top for 24, and otherwise .npy."""

from io import BytesIO
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore.descriptors.glyphs import glyph_array, smallest_square
from lbpcore.descriptors.pattern import Pattern
from lbpcore.images.formats import JPEG_SIGNATURE
from lbpcore.images.reading import file_contents, read_picture
from lbpcore.images.writing import encode_png
from lbpcore.storage.array_file import map_array


def glyph_suffixes(pattern: Pattern) -> tuple[str, ...]:
    """The kinds of file that hold this pattern's codes, the usual one first."""
    return (".png", ".npy") if pattern.ndim == 2 and (pattern.n_bins <= 256 or pattern.n_bins == 2**24) else (".npy",)


def encode_glyph(codes: Array, suffix: str, software: str) -> bytes:
    """The contents of a file with this suffix."""
    if suffix.lower() != ".npy":
        return encode_png(colours_of_codes(codes), software)
    np.save(file := BytesIO(), codes)
    return file.getvalue()


def colours_of_codes(codes: Array) -> Array:
    return codes if codes.dtype == np.uint8 else np.stack([codes >> 16, codes >> 8, codes], axis=-1).astype(np.uint8)


def codes_of_colours(colours: Array) -> Array:
    """For 24 bits."""
    red, green, blue = (colours[..., channel].astype(np.uint32) for channel in range(3))
    return np.asarray(red << 16 | green << 8 | blue)


def read_glyph(path: Path, pattern: Pattern | None) -> Array:
    """Without a pattern, a grey picture has 8 bits and a colour one 24."""
    n_bits = None if pattern is None else max(8, (pattern.n_bins - 1).bit_length())
    codes = np.array(map_array(path)) if path.suffix.lower() == ".npy" else _read_picture(path, n_bits)
    if codes.ndim != 2 or codes.dtype.kind not in "uif":
        raise ValueError(f"{path} holds {codes.dtype} of shape {codes.shape}, not one glyph")
    return glyph_array(str(path), codes, pattern or smallest_square(codes))


def _read_picture(path: Path, n_bits: int | None) -> Array:
    data = file_contents(path)
    picture = read_picture(data, str(path))
    if data.startswith(JPEG_SIGNATURE):
        raise ValueError(f"{path} is damaged: JPEG does not keep a glyph's codes")
    colours = picture.pixels[..., : picture.colours]
    grey = bool(np.all(colours == colours[..., :1]))  # Editors save grey as colour.
    n_bits = n_bits or (8 if grey else 24)
    if colours.dtype == np.uint8 and n_bits == 8 and grey:
        return np.array(colours[..., 0])
    if colours.dtype == np.uint8 and n_bits == 24 and picture.colours == 3:
        return codes_of_colours(colours)
    kind = "grey" if picture.colours == 1 else "colour"
    raise ValueError(f"{path} is a {kind} picture of {colours.dtype}, not a glyph of {n_bits} bits")
