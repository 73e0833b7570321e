"""Cuts a batch of images into pieces of bounded size, for a convolutional network."""

from itertools import pairwise, product
from typing import NamedTuple


class Tile(NamedTuple):
    images: slice
    seen: tuple[slice, slice]
    """The rows and columns that the network reads."""
    kept: tuple[slice, slice]
    """The part of those that its result is used for."""

    @property
    def inner(self) -> tuple[slice, slice]:
        """`kept`, counted from the corner of `seen`."""
        rows, columns = (
            slice(kept.start - seen.start, kept.stop - seen.start)
            for seen, kept in zip(self.seen, self.kept, strict=True)
        )
        return rows, columns


def tiles(shape: tuple[int, ...], side: int, margin: int, batch_pixels: int) -> list[Tile]:
    """Tiles of at most `side` pixels each way, with `margin` of context. Both are multiples of 32, as are their starts.

    Small images go together, up to `batch_pixels`.
    """
    count, height, width = shape

    def spans(length: int) -> list[tuple[slice, slice]]:
        pieces = max(1, -(-(length - 2 * margin) // (side - 2 * margin)))
        step = -(-(length - 2 * margin) // (32 * pieces)) * 32
        cuts = [0, *(margin + piece * step for piece in range(1, pieces)), length]
        return [(slice(max(0, a - margin), min(length, b + margin)), slice(a, b)) for a, b in pairwise(cuts)]

    together = max(1, batch_pixels // max(1, height * width))
    return [
        Tile(slice(first, first + together), (rows[0], columns[0]), (rows[1], columns[1]))
        for first, rows, columns in product(
            range(0, count if height * width else 0, together), spans(height), spans(width)
        )
    ]
