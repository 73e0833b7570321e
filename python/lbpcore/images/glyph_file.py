"""Glyph files: a grey PNG for codes of up to 8 bits, an RGB PNG with red on top for 24, and otherwise .npy."""

from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore.descriptors.glyphs import glyph_array, smallest_square
from lbpcore.descriptors.pattern import Pattern
from lbpcore.images.reading import open_image, write_png
from lbpcore.io.packed import map_array
from lbpcore.storage.files import atomic_write


def glyph_suffixes(pattern: Pattern) -> tuple[str, ...]:
    """The kinds of file that hold this pattern's codes, the usual one first."""
    return (".png", ".npy") if pattern.n_bins <= 256 or pattern.n_bins == 2**24 else (".npy",)


def write_glyph(path: Path, codes: Array) -> None:
    if path.suffix.lower() == ".npy":
        with atomic_write(path) as file:
            np.save(file, codes)
    else:
        write_png(path, colours_of_codes(codes))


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
    with open_image(path) as image:
        lossy, mode = image.format in ("JPEG", "MPO"), image.mode
        image.info.pop("transparency", None)
        red, green, blue = np.moveaxis(colours := np.asarray(image.convert("RGB")), -1, 0)
    if lossy:
        raise ValueError(f"{path} is damaged: JPEG does not keep a glyph's codes")
    grey = np.array_equal(red, green) and np.array_equal(red, blue)  # Editors save grey as colour.
    n_bits = n_bits or (8 if grey else 24)
    if n_bits == 8 and grey and not mode.startswith(("I", "F")):
        return np.array(red)
    if n_bits == 24 and mode in ("RGB", "RGBA", "P"):
        return codes_of_colours(colours)
    raise ValueError(f"{path} is a picture in mode {mode}, not a glyph of {n_bits} bits")
