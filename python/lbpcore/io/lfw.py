"""Labeled Faces in the Wild: its lists of people, and the inversion protocol's crops."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore.io.images import open_image

_IMAGE_SIZE = (250, 250)
_FACE_BOX = (61, 61, 189, 189)


def read_people(path: Path) -> dict[str, int]:
    """The number of images of each person in a list such as peopleDevTrain.txt. Its header is optional."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text") from error
    rows = [(number, line.split()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    promised = int(rows.pop(0)[1][0]) if rows and len(rows[0][1]) == 1 and rows[0][1][0].isdecimal() else None
    people: dict[str, int] = {}
    for number, fields in rows:
        if len(fields) != 2 or not fields[1].isdecimal():
            raise ValueError(f"{path}, line {number}: expected a name and a count, not {' '.join(fields)[:80]!r}")
        if fields[0] in people:
            raise ValueError(f"{path}, line {number}: {fields[0]} is listed twice")
        people[fields[0]] = int(fields[1])
    if not any(people.values()):
        raise ValueError(f"{path} lists no images")
    if promised not in (None, len(people)):
        raise ValueError(f"{path} lists {len(people)} people, but its header says {promised}")
    return people


def image_paths(root: Path, people: dict[str, int]) -> list[Path]:
    """Every image of `people`. Their folders are in `root`/lfw, or in `root` itself. None may be missing."""
    folder = root / "lfw" if (root / "lfw").is_dir() else root
    paths = []
    for name, count in people.items():
        for number in range(1, count + 1):
            path = folder / name / f"{name}_{number:04d}.jpg"
            if not path.is_file():
                raise ValueError(f"{path} is missing")
            paths.append(path)
    return paths


def read_face(path: Path, size: int) -> NDArray[np.uint8]:
    """The central 128 pixels in grey, resized by averaging areas."""
    with open_image(path) as image:
        if image.size != _IMAGE_SIZE:
            raise ValueError(f"it is {image.width}x{image.height}, and LFW's images are 250x250")
        return np.asarray(image.convert("L").crop(_FACE_BOX).resize((size, size), Image.Resampling.BOX))
