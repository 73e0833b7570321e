"""The benchmarks' inputs, all made from one file of 128x128 faces."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore import lbp

Array: TypeAlias = NDArray[Any]


def write_faces(path: Path, lfw_root: Path | None) -> None:
    """The inversion protocol's training faces, or without LFW, crops of the bundled portrait."""
    if lfw_root:
        from lbpcore.io import lfw

        images = lfw.image_paths(lfw_root, lfw.read_people(lfw_root / "peopleDevTrain.txt"))
        np.save(path, [lfw.read_face(image, 128) for image in images])
    else:
        from lbpcore.experiments.demo import portrait

        windows = np.lib.stride_tricks.sliding_window_view(portrait(), (128, 128))
        np.save(path, windows[::4, ::4].reshape(-1, 128, 128))


def tiled(path: Path, shape: tuple[int, ...], dtype: str) -> Array:
    """Real pixels, repeated to fill any shape."""
    return np.resize(np.load(path)[:2000].astype(dtype), shape).copy()


def mosaic(path: Path, side: int) -> Array:
    """Faces side by side, as one large picture."""
    across = side // 128
    return np.asarray(np.load(path)[: across**2].reshape(across, across, 128, 128).swapaxes(1, 2).reshape(side, side))


def patches(path: Path, count: int, side: int = 8) -> Array:
    """Blocks in random order, less their means. Flat ones are left out, as a peer cannot take them as atoms."""
    faces = np.load(path)
    per_side = 128 // side
    blocks = faces[:, : per_side * side, : per_side * side].reshape(-1, per_side, side, per_side, side)
    rows = blocks.swapaxes(2, 3).reshape(-1, side * side)
    rows = rows[np.random.default_rng(0).permutation(len(rows))[: 2 * count]].astype(np.float32)
    rows = rows[np.ptp(rows, axis=1) > 0][:count]
    return np.asarray(rows - rows.mean(axis=1, keepdims=True))


def small_faces(path: Path, count: int) -> Array:
    """32x32 faces in random order. Mirrored and shifted copies make up any shortfall."""
    faces = np.array(
        [np.asarray(Image.fromarray(face).resize((36, 36), Image.Resampling.BOX)) for face in np.load(path)]
    )
    shifts = [(y, x) for y in range(5) for x in range(5)]
    views = [side[:, y : y + 32, x : x + 32] for y, x in shifts for side in (faces, faces[..., ::-1])]
    return np.random.default_rng(0).permutation(np.concatenate(views[: -(-count // len(faces))]))[:count]


def glyphs(path: Path, count: int) -> Array:
    return lbp(small_faces(path, count)).reshape(count, -1).astype(np.float32)


def stacked(path: Path, count: int) -> Array:
    """Each face beside its glyph: 2,048 features."""
    faces = small_faces(path, count)
    return np.concatenate([faces, lbp(faces)], axis=1, dtype=np.float32).reshape(count, -1)


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def rmse(signals: Array, codes: Any, dictionary: Array) -> float:
    """SPAMS's codes are columns, and are turned here so that it is not timed for that."""
    codes = codes.T if getattr(codes, "format", None) == "csc" else codes
    return float(np.sqrt(np.mean(np.square(signals - codes @ dictionary), dtype=float)))
