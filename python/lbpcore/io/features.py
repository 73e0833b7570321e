"""The .npz file that `lbpcore features` writes."""

import json
import zlib
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._runtime import require_memory
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.histograms import Normalize, lbp_histograms
from lbpcore.descriptors.pattern import Pattern
from lbpcore.storage.files import FilePath, atomic_write
from lbpcore.storage.keys import Key, optional_key
from lbpcore.storage.layout import damage_named
from lbpcore.storage.model_state import pattern_values
from lbpcore.storage.sealed_file import is_sealed, read_sealed, sealed_chunks

ZIP_START = b"PK\3\4"


class Recipe(NamedTuple):
    """How histograms were made."""

    pattern: Pattern
    grid: tuple[int, int]
    normalize: Normalize
    border: Border
    size: int | None
    """The side to which each picture's central square was resized first, if it was."""

    def apply(self, images: ArrayLike) -> NDArray[np.float32]:
        return lbp_histograms(
            images, self.pattern, self.grid, normalize=self.normalize, border=self.border, n_threads=1
        )


class Features(NamedTuple):
    """What `load_features` gives."""

    histograms: NDArray[np.float32]
    """Of shape (images, cells, bins)."""
    files: list[str]
    recipe: Recipe | None
    """A file from before version 0.4 has none."""


def save_features(path: FilePath, features: Features, key: bytes | None) -> None:
    histograms, files, recipe = features
    assert recipe is not None
    settings = json.dumps(recipe._asdict() | {"pattern": pattern_values(recipe.pattern)})
    with atomic_write(path, durable=key is not None, private=key is not None) as file:
        np.savez((plain := BytesIO()) if key else file, histograms=histograms, files=files, settings=settings)
        if key:
            file.writelines(sealed_chunks([plain.getvalue()], key))


def load_features(path: FilePath, *, key: Key | None = None) -> Features:
    """The `histograms`, `files` and `recipe` that `lbpcore features` wrote. A sealed file needs its key."""
    source = BytesIO(read_sealed(path, optional_key(key))) if is_sealed(path) else Path(path).open("rb")  # noqa: SIM115
    with source, damage_named(path, "a file of features"):
        try:
            require_memory(sum(each.file_size for each in ZipFile(source).infolist()), f"reading {path}")
            archive = np.lib.npyio.NpzFile(source)
            histograms, files, settings = archive["histograms"], archive["files"], archive.get("settings")
        except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError) as error:
            raise ValueError(error) from error
        if (
            histograms.ndim != 3
            or histograms.dtype.kind != "f"
            or (files.dtype.kind, files.shape) != ("U", histograms.shape[:1])
        ):
            raise ValueError("its histograms do not fit its names")
        recipe = None
        if settings is not None:
            values = json.loads(settings.item())
            recipe = Recipe(
                **values | {"pattern": Pattern.from_offsets(**values["pattern"]), "grid": tuple(values["grid"])}
            )
        return Features(histograms, files.tolist(), recipe)
