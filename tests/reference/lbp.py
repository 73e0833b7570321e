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


def lbp(images, offsets, border="edge"):
    reach_y, reach_x = np.abs(offsets).max(axis=0)
    padded = pad(images, reach_y, reach_x, border)
    height, width = padded.shape[-2] - 2 * reach_y, padded.shape[-1] - 2 * reach_x

    def shifted(dy, dx):
        return padded[..., reach_y + dy : reach_y + dy + height, reach_x + dx : reach_x + dx + width]

    codes = np.zeros(shifted(0, 0).shape, np.uint64)
    for dy, dx in offsets:
        codes = codes * np.uint64(2) + (shifted(dy, dx) >= shifted(0, 0))
    return codes
