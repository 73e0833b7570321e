"""The variants as their papers define them, for one image or volume, in float64."""

import math
from itertools import product

import numpy as np
from scipy.ndimage import median_filter

from reference.lbp import labels

UNIT = 16384


def taps(offset):
    """The documented weights along any number of axes, in units of 1/16384, as {place: weight}."""
    inner, shares = zip(*(divmod(2 * int(abs(each) * UNIT / 2 + 0.5), UNIT) for each in offset), strict=True)
    corners = list(product((0, 1), repeat=len(offset)))
    beyond = {c: int(UNIT * math.prod(s / UNIT for s, o in zip(shares, c, strict=True) if o) + 0.5) for c in corners}
    weights = {
        corner: sum((-1) ** (sum(c) - sum(corner)) * beyond[c] for c in corners if min(np.subtract(c, corner)) >= 0)
        for corner in corners
    }
    return {tuple(np.add(inner, c) * np.sign(offset).astype(int)): w for c, w in weights.items() if w}


def reach(offsets):
    return np.abs([place for offset in offsets for place in taps(offset)]).max(axis=0)


class Neighbourhood:
    def __init__(self, image, margin, border):
        self.margin, widths = margin, [(each, each) for each in margin]
        image = image.astype(float)
        self.padded = image if border == "valid" else np.pad(image, widths, "constant" if border == "zero" else border)

    def values(self, offsets, median=1):
        source = median_filter(self.padded, median)

        def shifted(place):
            return source[
                tuple(slice(m + d, n - m + d) for m, d, n in zip(self.margin, place, source.shape, strict=True))
            ]

        return np.array([sum(w * shifted(place) for place, w in taps(each).items()) / UNIT for each in offsets])


def median_side(radius):
    return int(np.clip(2 * (radius // 2) + 1, 3, 9))


def planes(image, pattern, variant, border="edge", mask=None, threshold=None, edges=None):
    """Also the part of `mask` that gets codes, and the variances."""
    offsets, origin = np.array(pattern.offsets, float), [(0,) * image.ndim]
    radius = np.abs(offsets).max()
    margin = reach(offsets) + (median_side(radius) // 2 if variant == "mrelbp" else 0)
    around = Neighbourhood(image, margin, border)
    inside = np.ones(image.shape, bool) if mask is None else mask != 0
    inside = Neighbourhood(inside, margin, border).values(origin)[0] != 0
    centre, ring = around.values(origin)[0], around.values(offsets)
    level = 1 if image.dtype == np.uint8 or not inside.any() else np.ptp(centre[inside]) / 255 or 1

    def code(bits):
        raw = sum(bit.astype(np.uint64) << np.uint64(place) for place, bit in enumerate(bits[::-1]))
        return (
            bits.sum(axis=0)
            if pattern.mapping == "count"
            else labels(raw, len(bits), pattern.mapping).reshape(raw.shape)
        )

    def reaches_mean(values):
        return values >= (values[..., inside].mean() if inside.any() else 0)

    if variant == "lbp":
        result = [code(ring >= centre)]
    elif variant == "ltp":
        gap = 5 * level if threshold is None else threshold
        result = [code(ring - centre >= gap), code(ring - centre <= -gap)]
    elif variant == "clbp":
        result = [code(ring >= centre), code(reaches_mean(np.abs(ring - centre))), reaches_mean(centre)]
    elif variant == "var":
        cuts = level**2 * 2.0 ** np.arange(-1, 14) if edges is None else edges
        result = [code(ring >= centre), np.searchsorted(cuts, ring.var(axis=0), "right")]
    else:
        nearer = max(0, radius - 2)
        outer, inner = (
            around.values(offsets, median_side(radius)),
            around.values(offsets * nearer / radius, median_side(nearer)),
        )
        result = [
            code(len(outer) * outer >= outer.sum(axis=0)),
            code(outer >= inner),
            reaches_mean(around.values(origin, 3)[0]),
        ]
    return np.array([each.astype(np.uint64) for each in result]), inside, ring.var(axis=0)


def bins(codes, pattern, variant, levels=16):
    """Each pixel's bin in each part of the histogram, and the number of bins."""
    count, (first, *rest) = pattern.n_bins, codes.astype(int)
    if variant == "lbp":
        return first[None], count
    if variant == "ltp":
        return np.array([first, count + rest[0]]), 2 * count
    if variant == "var":
        return (first * levels + rest[0])[None], count * levels
    if count <= 66:
        return ((first * count + rest[0]) * 2 + rest[1])[None], 2 * count**2
    return np.array([first, count + 2 * rest[0] + rest[1]]), 3 * count
