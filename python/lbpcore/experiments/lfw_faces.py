"""LFW's faces as the verification protocol aligns them, cached between runs."""

import hashlib
import os
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore._core import __version__
from lbpcore._parallel import FACES_PER_PROCESS, map_parallel
from lbpcore._runtime import Progress
from lbpcore.faces import EYES, SIDE, Detector, Face, align
from lbpcore.faces.detection.search import search
from lbpcore.faces.landmarks import bundled_landmarker
from lbpcore.images.reading import Photo, read_shown
from lbpcore.io.lfw import USUAL_BOX
from lbpcore.storage.files import atomic_write

_CENTRE = 125


@dataclass(frozen=True, eq=False)
class AlignedFaces:
    faces: Array
    detected: Array
    """False where the central box stood in."""


def central_face(faces: Iterable[Face]) -> Face | None:
    """The face that an LFW image is named for: the surest whose box holds the image's centre."""
    central = [f for f in faces if all(0 < _CENTRE - f.box[axis] < f.box[axis + 2] for axis in (0, 1))]
    return max(central, key=lambda face: face.score, default=None)


def named_face(detector: Detector, photo: Photo) -> Face | None:
    """The `central_face` of those that the detector finds in an LFW image."""
    pixels = read_shown(photo)
    return central_face(search(pixels, detector, "main")) or central_face(search(pixels, detector, "name"))


def _align(detector: Detector, path: Path) -> tuple[Array, bool]:
    pixels = read_shown(path)
    face = named_face(detector, pixels)
    return align(pixels, face or USUAL_BOX), face is not None


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lbpcore"


def align_lfw(
    paths: Sequence[Path], detector: Detector, cache: Path, n_threads: int | None, progress: Progress
) -> AlignedFaces:
    """Faces are cached by their file's contents, in a file that is named for everything else that shapes them."""
    weights = bundled_landmarker().weights.tobytes()
    recipe = hashlib.sha256(repr((__version__, detector, SIDE, EYES, USUAL_BOX)).encode() + weights).hexdigest()
    file = cache / f"aligned-{recipe[:16]}.npz"
    known: dict[str, tuple[Array, bool]] = {}
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        file.open("rb") as stream,
        np.load(stream) as saved,
    ):
        known = dict(zip(saved["keys"].tolist(), zip(saved["faces"], saved["detected"], strict=True), strict=True))

    keys = [hashlib.sha256(path.read_bytes()).hexdigest()[:32] for path in paths]
    if new := {key: path for key, path in zip(keys, paths, strict=True) if key not in known}:
        known |= zip(
            new,
            map_parallel(
                partial(_align, detector),
                list(new.values()),
                n_threads,
                progress,
                "Aligning",
                per_process=FACES_PER_PROCESS,
            ),
            strict=True,
        )
        faces, detected = zip(*known.values(), strict=True)
        with atomic_write(file) as out:
            np.savez(out, keys=list(known), faces=faces, detected=detected)
    return AlignedFaces(*map(np.array, zip(*(known[key] for key in keys), strict=True)))
