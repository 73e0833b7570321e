"""Pairs of images, and a user's own folder of people to draw them from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import whole_number
from lbpcore.images.folders import list_photos
from lbpcore.storage.files import FilePath


@dataclass(frozen=True, eq=False)
class Pairs:
    indices: NDArray[np.int64]
    """Shape (pairs, 2): places in a list of images."""
    same: NDArray[np.bool_]
    """Whether each pair shows one person."""


def read_people_folder(folder: FilePath) -> dict[Path, str | None]:
    """Each image below `folder`, and its person: the subfolder that it is in, or None if it lies at the top."""
    if not (photos := list_photos(Path(folder)).photos):
        raise ValueError(f"{folder} holds no photos")
    return people_of(photos, Path(folder))


def people_of(photos: Iterable[Path], folder: Path) -> dict[Path, str | None]:
    """`read_people_folder` for photos that were already listed."""
    return {path: None if path.parent == folder else path.relative_to(folder).parts[0] for path in photos}


def draw_pairs(people: ArrayLike, count: int = 3000, seed: int = 0, *, impostors: int | None = None) -> Pairs:
    """Up to `count` distinct pairs of one person, and `impostors` or as many of two, from the person of each image.

    Every person with two images is equally likely, so one with many images does not dominate.
    """
    count = whole_number("count", count, least=1)
    _, owners, sizes = np.unique(np.asarray(people), return_inverse=True, return_counts=True)
    if owners.ndim != 1 or len(sizes) < 2 or sizes.max() < 2:
        raise ValueError("pairs need at least two people, and two images of one of them")
    rng = np.random.default_rng(seed)
    images, starts = np.argsort(owners, kind="stable"), np.cumsum(sizes) - sizes

    def distinct(first_people: NDArray[np.int64], second_people: NDArray[np.int64], most: int) -> NDArray[np.int64]:
        pairs = np.sort(
            [images[starts[each] + rng.integers(sizes[each])] for each in (first_people, second_people)], axis=0
        ).T
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        return np.asarray(pairs[np.sort(np.unique(pairs @ [len(owners), 1], return_index=True)[1])][:most])

    wanted = count if impostors is None else whole_number("impostors", impostors, least=1)
    draws = 16 * count + 64
    other_draws = max(draws, wanted)
    repeated, anyone = rng.choice(np.flatnonzero(sizes > 1), draws), rng.integers(len(sizes), size=other_draws)
    genuine = distinct(repeated, repeated, count)
    others = distinct(anyone, (anyone + rng.integers(1, len(sizes), other_draws)) % len(sizes), wanted)
    return Pairs(np.concatenate([genuine, others]), np.arange(len(genuine) + len(others)) < len(genuine))
