"""Faces packed in one .npy file, which training reads through a memory map."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from lbpcore._arguments import Array
from lbpcore._extras import import_extra
from lbpcore.storage.array_file import map_array
from lbpcore.storage.files import atomic_write

_CHUNK_BYTES = 2**26


def write_packed(path: Path, faces: Iterable[Array], size: int) -> int:
    """Writes uint8 faces as they come, and returns their number. NumPy's header leaves room for that to grow."""
    count = 0
    with atomic_write(path) as file:

        def write_header() -> None:
            file.seek(0)
            np.lib.format.write_array_header_1_0(
                file, {"descr": "|u1", "fortran_order": False, "shape": (count, size, size)}
            )

        write_header()
        for face in faces:
            file.write(face.tobytes())
            count += 1
        if count == 0:
            raise ValueError("no image could be read")
        write_header()
    return count


def dask_array_of(path: Path) -> Any:
    """A Dask array whose workers each read their part from `path`, so no face passes through this process."""
    dask_array, array = import_extra("dask.array", "dask", "Training on a cluster"), map_array(path)
    step = max(1, _CHUNK_BYTES // max(1, array[:1].nbytes))
    chunks = dask_array.core.normalize_chunks((step, *array.shape[1:]), array.shape)
    return dask_array.map_blocks(_read_chunk, path=str(path.resolve()), chunks=chunks, meta=array[:0].copy())


def _read_chunk(path: str, block_info: Any = None) -> Array:
    return np.array(map_array(Path(path))[slice(*block_info[None]["array-location"][0])])
