"""From a folder of photos to one array of faces."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lbpcore._arguments import Array
from lbpcore._parallel import FACES_PER_PROCESS
from lbpcore.faces import YuNetDetector
from lbpcore.faces.cropping import crop_face
from lbpcore.faces.detection.search import check_detector
from lbpcore.images.reading import read_grey_bytes
from lbpcore.images.resizing import fit_square
from lbpcore.io.packed import write_packed
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import check_suffix, check_writable

_BYTES_AT_ONCE = 2**27


def pack_faces(folder: Path, output: Path, size: int, detect: bool, force: bool, batch: Batch) -> int:
    """Writes each photo's main face, or without `detect` its central square. Returns their number."""
    check_suffix(output, ".npy")
    check_writable(output, force)
    paths = batch.photos([folder])
    if detect:
        check_detector(YuNetDetector())

    def faces() -> Iterator[Array]:
        step = max(1, _BYTES_AT_ONCE // size**2)
        for first in range(0, len(paths), step):
            part = paths[first : first + step]
            yield from batch.each("Packing", partial(_face, size, detect), part, FACES_PER_PROCESS * detect).values()

    return write_packed(output, faces(), size)


def _face(size: int, detect: bool, path: Path) -> Array:
    return fit_square(crop_face(path) if detect else read_grey_bytes(path), size)
