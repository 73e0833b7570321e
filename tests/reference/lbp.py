from functools import cache

import numpy as np


def square_offsets(radius):
    """Ring by ring, by the counter-clockwise angle from the top left."""
    window = [(dy, dx) for dy in range(-radius, radius + 1) for dx in range(-radius, radius + 1) if dy or dx]
    return sorted(window, key=lambda o: (max(map(abs, o)), round(np.degrees(np.arctan2(-o[0], o[1])) - 135, 6) % 360))


def pad(images, reach_y, reach_x, border):
    if border == "valid":
        return images
    widths = [(0, 0)] * (images.ndim - 2) + [(reach_y, reach_y), (reach_x, reach_x)]
    return np.pad(images, widths, "constant" if border == "zero" else border)


def circle_offsets(points, radius):
    angles = 2 * np.pi * np.arange(points)[::-1] / points
    return np.stack([-radius * np.sin(angles), radius * np.cos(angles)], axis=1)


def taps(dy, dx):
    """The documented weights, in units of 1/16384, as {(row, column): weight}. Zero weights are left out."""
    (y, a), (x, b) = (divmod(2 * int(abs(position) * 8192 + 0.5), 16384) for position in (dy, dx))
    outer = int(a * b / 16384 + 0.5)
    weights = {(y, x): 16384 - a - b + outer, (y + 1, x): a - outer, (y, x + 1): b - outer, (y + 1, x + 1): outer}
    return {(row * int(np.sign(dy)), column * int(np.sign(dx))): w for (row, column), w in weights.items() if w}


def reach(offsets):
    return np.abs([place for offset in offsets for place in taps(*offset)]).max(axis=0)


def lbp(images, offsets, border="edge"):
    reach_y, reach_x = reach(offsets)
    padded = pad(images, reach_y, reach_x, border)
    height, width = padded.shape[-2] - 2 * reach_y, padded.shape[-1] - 2 * reach_x

    def shifted(dy, dx):
        return padded[..., reach_y + dy : reach_y + dy + height, reach_x + dx : reach_x + dx + width]

    codes = np.zeros(shifted(0, 0).shape, np.uint64)
    for offset in offsets:
        weights = taps(*offset)
        if len(weights) == 1:
            bits = shifted(*next(iter(weights))) >= shifted(0, 0)
        else:
            bits = sum(w * (shifted(*place).astype(float) - shifted(0, 0)) for place, w in weights.items()) >= 0
        codes = codes * np.uint64(2) + bits
    return codes


def least_rotation(code, n_bits):
    bits = format(code, f"0{n_bits}b")
    return min(int(bits[i:] + bits[:i], 2) for i in range(n_bits))


@cache
def necklaces(n_bits):
    """Every code that no rotation lowers, in order."""
    codes = np.arange(2**n_bits, dtype=np.uint32)
    for shift in range(1, n_bits):
        codes = codes[codes <= (codes >> shift | codes << n_bits - shift) & 2**n_bits - 1]
    return codes


def label(code, n_bits, mapping):
    if mapping == "raw":
        return code
    if mapping == "rotation":
        return int(np.searchsorted(necklaces(n_bits), np.uint32(least_rotation(code, n_bits))))
    bits = [code >> i & 1 for i in range(n_bits)]
    starts = [i for i in range(n_bits) if bits[i] and not bits[i - 1]]
    if mapping == "rotation_uniform":
        return sum(bits) if len(starts) <= 1 else n_bits + 1
    if len(starts) == 1:
        return 1 + (sum(bits) - 1) * n_bits + (n_bits - starts[0]) % n_bits
    return n_bits * (n_bits - 1) + 2 if starts else bits[0] * (n_bits * (n_bits - 1) + 1)


def labels(codes, n_bits, mapping):
    distinct, places = np.unique(codes, return_inverse=True)
    return np.array([label(int(code), n_bits, mapping) for code in distinct], np.uint64)[places]
