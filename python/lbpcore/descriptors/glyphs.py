"""Checks and conversions of glyphs, which are images of LBP codes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lbpcore._arguments import Array, real_array, with_plain_rows
from lbpcore.descriptors.pattern import Pattern


def glyph_array(name: str, codes: ArrayLike, pattern: Pattern) -> Array:
    """`codes` in the type that `lbp` gives, once it is clear that `pattern` can have made them."""
    array = real_array(name, codes)
    if array.ndim < 2:
        raise ValueError(f"{name} (shape {array.shape}) needs axes for height and width")
    dtype = np.min_scalar_type(pattern.n_bins - 1)
    if array.size == 0:
        return array.astype(dtype)
    if array.dtype.kind == "f" and not np.array_equal(array, np.floor(array)):
        raise ValueError(f"{name} must be whole numbers, but it has fractions or NaN")
    low, high = array.min().item(), array.max().item()
    if low < 0 or high >= pattern.n_bins:
        raise ValueError(
            f"{name} spans {low} to {high}, which does not fit the {pattern.n_bins} codes of {pattern.n_bits} bits"
        )
    if array.dtype.kind == "u" and array.dtype.itemsize < dtype.itemsize:
        raise ValueError(f"{name} is {array.dtype}, which is too narrow for the pattern's {pattern.n_bits} bits")
    return array.astype(dtype, copy=False)


def glyph_batch(glyphs: Array) -> Array:
    """The result of `glyph_array` as (count, height, width), as the core takes it."""
    return with_plain_rows(glyphs, glyphs.dtype).reshape(math.prod(glyphs.shape[:-2]), *glyphs.shape[-2:])


def smallest_square(codes: Array) -> Pattern:
    """The standard square whose bits hold these codes. A real glyph uses them all, at its darkest pixel."""
    highest = codes.max(initial=0)
    return Pattern.square(1 if highest < 2**8 else 2 if highest < 2**24 else 3)


def _bit_planes(codes: Array, pattern: Pattern) -> dict[tuple[float, ...], Array]:
    return {offset: (codes >> bit & 1).astype(bool) for bit, offset in enumerate(reversed(pattern.offsets))}


def reorder(codes: Array, source: Pattern, target: Pattern) -> Array:
    """The codes that `target` gives for the image that `source` gave `codes` for. `source` has all its neighbours."""
    if source == target:
        return codes
    planes = _bit_planes(codes, source)
    result = np.zeros_like(codes)
    for offset in target.offsets:
        result = result << 1 | planes[offset]
    return result


def contradictions(codes: Array, pattern: Pattern) -> int:
    """The number of pairs of pixels in a glyph that are each below the other. It is 0 for every real image."""
    planes = _bit_planes(codes, pattern)
    count = 0
    for (dy, dx), plane in planes.items():
        if pattern.mapping == "raw" and dy % 1 == dx % 1 == 0 and (dy, dx) > (0, 0) and (-dy, -dx) in planes:
            count += int(np.count_nonzero(~(_inner(plane, dy, dx) | _inner(planes[-dy, -dx], -dy, -dx))))
    return count


def _inner(plane: Array, dy: float, dx: float) -> Array:
    """The pixels whose neighbour at (dy, dx) lies in the image."""
    rows, columns = (slice(None, -step) if step > 0 else slice(-step, None) for step in (int(dy), int(dx)))
    return plane[..., rows, columns]
