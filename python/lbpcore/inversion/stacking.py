"""Faces and their glyphs as the rows that a coupled dictionary is learnt from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.pattern import Pattern
from lbpcore.learning.blocks import Blocks, empty_block


@dataclass(frozen=True)
class Stacker:
    pattern: Pattern | None
    mirror: bool
    white: int
    n_threads: int | None

    def __call__(self, images: Array) -> NDArray[np.float32]:
        """A new row for each face, and then for each mirror image: its grey levels of 0 to 255, and its glyph."""
        views = [images, images[..., ::-1]] if self.mirror else [images]
        stacked = empty_block((len(views), len(images), 2, *images.shape[1:]), np.float32)
        for view, part in zip(views, stacked, strict=True):
            part[:, 1] = lbp(view, self.pattern, n_threads=self.n_threads)
            np.multiply(view, np.float32(255 / self.white), out=part[:, 0], casting="unsafe")
        return stacked.reshape(len(views) * len(images), -1)


@dataclass(frozen=True, eq=False)
class Standardiser:
    means: Array
    pixel_scale: float

    @classmethod
    def of(cls, blocks: Blocks, pixel_weight: float) -> "Standardiser":
        """It centres the rows, and scales the pixel half to `pixel_weight` of the glyph half's norm."""
        # Differences from one row keep the sums exact where all rows are equal.
        origin = blocks.take(np.arange(1))[0]

        def add(total: Array | None, rows: Array, _first: int) -> Array:
            sums = np.zeros((3, len(origin))) if total is None else total
            for part in np.array_split(rows, rows.nbytes // 2**18 + 1):
                differences = np.subtract(part, origin, dtype=float)
                sums[0] += len(part)
                sums[1] += differences.sum(axis=0)
                sums[2] += np.einsum("ij,ij->j", differences, differences)
            return sums

        counts, sums, squares = blocks.fold(add)
        pixel_norm, glyph_norm = np.sqrt(np.maximum(squares - sums**2 / counts, 0).reshape(2, -1).sum(axis=1))
        if pixel_norm == 0 or glyph_norm == 0:
            raise ValueError("faces must hold at least two with different glyphs")
        return cls((origin + sums / counts).astype(np.float32), float(pixel_weight * glyph_norm / pixel_norm))

    def __call__(self, rows: Array) -> Array:
        """In place."""
        rows -= self.means
        rows[:, : len(self.means) // 2] *= self.pixel_scale
        return rows
