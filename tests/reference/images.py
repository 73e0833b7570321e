import numpy as np

from lbpcore.experiments.demo import portrait

KINDS = ["noise", "ties", "flat", "ramp", "photo"]
_PHOTO = np.tile(portrait(), (1, 6))


def varied_image(kind, shape, dtype, seed):
    rng = np.random.default_rng(seed)
    y, x = np.indices(shape)
    top, left = rng.integers(0, 300, 2)
    pixels = {
        "noise": rng.integers(0, 256, shape),
        "ties": rng.integers(0, 3, shape) + rng.integers(0, 250),
        "flat": np.full(shape, rng.integers(0, 256)),
        "ramp": (x + y * rng.integers(-1, 2)) % 256,
        "photo": _PHOTO[top : top + shape[0], left : left + shape[1]].astype(int),
    }[kind]
    if np.issubdtype(dtype, np.floating):
        return (pixels / 255).astype(dtype)
    return (
        pixels * (1 if np.dtype(dtype).itemsize == 1 else 257 if np.dtype(dtype).itemsize == 2 else 2**20 + 1)
    ).astype(dtype)


# How each EXIF orientation stores an upright picture.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}
