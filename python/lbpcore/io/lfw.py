"""Labeled Faces in the Wild: its lists of people and of pairs, and the inversion protocol's crops."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lbpcore.images.reading import read_grey_bytes
from lbpcore.images.resizing import fit_square
from lbpcore.io.people import Pairs
from lbpcore.storage.files import read_limited

_IMAGE_SIZE = (250, 250)
CROP = (61, 61, 128, 128)
"""The inversion protocol's face, as (x, y, width, height)."""
USUAL_BOX = (71, 78, 108, 108)
"""Where a detector usually finds the face that an image is named for."""
_MAX_LIST_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class PairList(Pairs):
    images: list[tuple[str, int]]
    """The name and number of each image that `indices` refers to."""
    folds: NDArray[np.int64] | None
    """Each pair's fold, if the list's header has any."""


def _is_number(field: str) -> bool:
    return field.isdecimal() and len(field) <= 9


def _read_list(path: Path) -> tuple[list[int], Iterator[tuple[int, list[str]]]]:
    """The header's numbers if there is one, and each other line's number and fields."""
    try:
        text = read_limited(path, _MAX_LIST_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text") from error
    rows = ((number, line.split(maxsplit=8)) for number, line in enumerate(text.splitlines(), 1) if line.strip())
    first = list(islice(rows, 1))
    if first and len(first[0][1]) <= 2 and all(map(_is_number, first[0][1])):
        return list(map(int, first[0][1])), rows
    return [], chain(first, rows)


def read_pairs(path: Path) -> PairList:
    """A list such as pairs.txt. Its header is optional: pairs of each kind, after the number of folds if it has any."""
    header, rows = _read_list(path)
    places: dict[tuple[str, int], int] = {}
    indices: list[int] = []
    same = []
    for number, fields in rows:
        full = [*fields[:2], fields[0], fields[2]] if len(fields) == 3 else fields
        if len(full) != 4 or not (_is_number(full[1]) and _is_number(full[3])):
            raise ValueError(
                f"{path}, line {number}: expected 'name 1 2' or 'name 1 other 2', not {' '.join(fields)[:80]!r}"
            )
        indices += (places.setdefault((name, int(image)), len(places)) for name, image in (full[:2], full[2:]))
        same.append(full[0] == full[2])
    if not same:
        raise ValueError(f"{path} lists no pairs")
    if header and (promised := 2 * math.prod(header)) != len(same):
        raise ValueError(f"{path} lists {len(same)} pairs, but its header says {promised}")
    if header and np.any(np.reshape(same, (-1, 2 * header[-1])).sum(axis=1) != header[-1]):
        raise ValueError(f"{path} does not have the {header[-1]} pairs of each kind that its header says")
    folds = np.arange(len(same)) // (2 * header[1]) if len(header) == 2 else None
    return PairList(np.reshape(indices, (-1, 2)), np.array(same), list(places), folds)


def read_people(path: Path) -> dict[str, int]:
    """The number of images of each person in a list such as peopleDevTrain.txt. Its header is optional."""
    header, rows = _read_list(path)
    people: dict[str, int] = {}
    for number, fields in rows:
        if len(fields) != 2 or not _is_number(fields[1]):
            raise ValueError(f"{path}, line {number}: expected a name and a count, not {' '.join(fields)[:80]!r}")
        if fields[0] in people:
            raise ValueError(f"{path}, line {number}: {fields[0][:80]} is listed twice")
        people[fields[0]] = int(fields[1])
    if not any(people.values()):
        raise ValueError(f"{path} lists no images")
    if header not in ([], [len(people)]):
        raise ValueError(f"{path} lists {len(people)} people, but its header says {header[-1]}")
    return people


def images_of(people: dict[str, int]) -> Iterator[tuple[str, int]]:
    return ((name, number) for name, count in people.items() for number in range(1, count + 1))


def image_paths(root: Path, people: dict[str, int]) -> list[Path]:
    return find_images(root, images_of(people))


def find_images(root: Path, images: Iterable[tuple[str, int]]) -> list[Path]:
    """The files for names and numbers. Their folders are in `root`/lfw, or in `root` itself. None may be missing."""
    folder = root / "lfw" if (root / "lfw").is_dir() else root
    paths = []
    for name, number in images:
        paths.append(folder / name / f"{name}_{number:04d}.jpg")
        if not paths[-1].is_file():
            raise ValueError(f"{paths[-1]} is missing")
    return paths


def read_face(path: Path, size: int = 128) -> NDArray[np.uint8]:
    """The central 128 pixels in grey, resized by Pillow's BOX filter."""
    x, y, width, height = CROP
    grey = read_grey_bytes(path)
    if grey.shape != _IMAGE_SIZE:
        raise ValueError(f"{path} cannot be read: it is {grey.shape[1]}x{grey.shape[0]}, and LFW's images are 250x250")
    return fit_square(grey[y : y + height, x : x + width], size)
