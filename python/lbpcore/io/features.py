"""The .npz file that `lbpcore features` writes."""

import json
import zlib
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO, NamedTuple, cast
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import Array
from lbpcore._runtime import require_memory
from lbpcore.descriptors.cells import Sides
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.counter import Normalize
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.names import column_names
from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.variants import Variant
from lbpcore.storage.files import FilePath, atomic_write
from lbpcore.storage.keys import Key, optional_key
from lbpcore.storage.layout import damage_named
from lbpcore.storage.model_state import pattern_values
from lbpcore.storage.sealed_file import is_sealed, read_sealed, sealed_chunks

ZIP_START = b"PK\3\4"


class Recipe(NamedTuple):
    """How histograms were made."""

    patterns: Sequence[Pattern]
    grid: Sides
    normalize: Normalize
    border: Border
    size: int | None
    """The side to which each picture's central square was resized first, if it was."""
    variant: Variant = "lbp"
    threshold: float | None = None
    spacing: Sequence[float] | None = None
    """Of a volume's voxels, if each file's own was not used."""
    by_label: bool = False

    @property
    def ndim(self) -> int:
        return self.patterns[0].ndim

    def apply(
        self,
        images: ArrayLike,
        mask: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        spacing: Sequence[float] | None = None,
        n_threads: int | None = 1,
    ) -> NDArray[np.float32]:
        """`spacing` is the file's own."""
        spacing = self.spacing or spacing
        return lbp_histograms(
            images,
            [each.with_spacing(spacing) for each in self.patterns] if spacing else self.patterns,
            self.grid,
            mask=mask,
            normalize=self.normalize,
            variant=self.variant,
            threshold=self.threshold,
            labels=labels,
            border=self.border,
            n_threads=n_threads,
        )

    def shape(self) -> tuple[int, ...]:
        """An entry's cells and bins."""
        return self._replace(border="edge").apply(np.empty((0,) + (1,) * self.ndim)).shape[1:]

    def column_names(self) -> list[str]:
        count = self.shape()[0]
        return column_names(self.patterns, self.variant, None, [f"cell{index}" * (count > 1) for index in range(count)])


class Described(NamedTuple):
    """One file, or one labelled region of it."""

    name: str
    label: int | None
    histograms: Array


class Features(NamedTuple):
    """What `load_features` gives."""

    histograms: NDArray[np.float32]
    """Of shape (entries, cells, bins). An entry is a file, or one labelled region of it."""
    files: list[str]
    recipe: Recipe | None
    """A file from before version 0.4 has none."""
    labels: list[int] | None = None


def save_features(path: FilePath, entries: Sequence[Described], recipe: Recipe, key: bytes | None) -> None:
    with atomic_write(path, durable=key is not None, private=key is not None) as file:
        parts = _archive(entries, recipe)
        file.writelines(sealed_chunks(parts, key) if key else parts)


class _Outlet(list[bytes]):
    """A file that only collects what is written to it."""

    def write(self, data: bytes) -> int:
        self.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        pass


def _archive(entries: Sequence[Described], recipe: Recipe) -> Iterator[bytes]:
    """An .npz file in pieces, so that the histograms are never held a second time."""
    settings = json.dumps(recipe._asdict() | {"patterns": list(map(pattern_values, recipe.patterns))})
    small: dict[str, ArrayLike] = {"files": [entry.name for entry in entries], "settings": settings}
    if recipe.by_label:
        small["labels"] = np.array([entry.label for entry in entries])
    outlet = _Outlet()
    with ZipFile(cast(BinaryIO, outlet), "w") as archive:
        for name, values in small.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, np.asarray(values))
        with archive.open("histograms.npy", "w", force_zip64=True) as member:
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(entries), *entries[0].histograms.shape)}
            np.lib.format.write_array_header_1_0(member, header)
            for entry in entries:
                member.write(entry.histograms.tobytes())
                yield from outlet
                outlet.clear()
    yield from outlet


def load_features(path: FilePath, *, key: Key | None = None) -> Features:
    """The `histograms`, `files`, `recipe` and any `labels` from `lbpcore features`. A sealed file needs its key."""
    source = BytesIO(read_sealed(path, optional_key(key))) if is_sealed(path) else Path(path).open("rb")  # noqa: SIM115
    with source, damage_named(path, "a file of features"):
        try:
            require_memory(sum(each.file_size for each in ZipFile(source).infolist()), f"reading {path}")
            archive = np.lib.npyio.NpzFile(source)
            histograms, files, settings = archive["histograms"], archive["files"], archive.get("settings")
            labels = archive.get("labels")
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
            patterns = [Pattern.from_offsets(**each) for each in values["patterns"]]
            recipe = Recipe(**values | {"patterns": patterns, "grid": tuple(values["grid"])})
        return Features(histograms, files.tolist(), recipe, None if labels is None else labels.tolist())
