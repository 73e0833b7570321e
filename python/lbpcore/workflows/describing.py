"""From files of images or volumes to a file of their histograms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore._errors import UsageError
from lbpcore._runtime import require_memory
from lbpcore.images.reading import read_grey
from lbpcore.images.resizing import fit_square
from lbpcore.images.volumes import ARRAY_SUFFIXES, Volume, holds_array, read_numbers, read_volume
from lbpcore.io.feature_table import save_table
from lbpcore.io.features import Described, Recipe, save_features
from lbpcore.storage.keys import Key, optional_key
from lbpcore.workflows.batch import Batch, errors_about
from lbpcore.workflows.outputs import check_writable


def write_features(
    source: Path,
    output: Path,
    recipe: Recipe,
    batch: Batch,
    *,
    mask: Path | None,
    labels: Path | None,
    key: Key | None,
    force: bool,
) -> tuple[int, int, int]:
    """Writes an .npz or a CSV file. Returns the numbers of files that were done, of cells and of bins.

    `mask` and `labels` are each one file for all, or a folder with a file of the same name for each.
    """
    is_table = output.suffix.lower() == ".csv"
    if not is_table and output.suffix.lower() != ".npz":
        raise UsageError(f"{output} must end in .npz or .csv")
    if is_table and key is not None:
        raise UsageError("only an .npz file can be sealed with a key")
    check_writable(output, force)
    secret, (cells, bins) = optional_key(key), recipe.shape()  # Bad settings fail here, once.
    masks, regions = (_Companions(path, recipe.ndim, batch) if path else None for path in (mask, labels))
    others = [path for path in (mask, labels) if path]
    paths = batch.photos([source], ARRAY_SUFFIXES if recipe.ndim == 3 else (), others)
    paths = [path for path in paths if not any(path.exists() and path.samefile(other) for other in others)]
    if not is_table:
        require_memory(4 * len(paths) * cells * bins, f"holding the histograms of {len(paths)} files")
    folder, done = source if source.is_dir() else source.parent, set()

    def entries() -> Iterator[Described]:
        work = partial(_describe, recipe, masks, regions, folder, batch.threads_for_each(paths))
        for described in batch.stream("Counting", work, paths):
            done.add(described[0].name)
            yield from described
        if not done:
            raise ValueError(f"nothing in {source} gave histograms")

    if is_table:
        save_table(output, entries(), recipe)
    else:
        save_features(output, list(entries()), recipe, secret)
    return len(done), cells, bins


class _Companions:
    """The masks or the label images."""

    def __init__(self, path: Path, ndim: int, batch: Batch) -> None:
        self._path, self._ndim = path, ndim
        self._only = None if path.is_dir() else self._read(path)
        self._by_stem = defaultdict(list)
        for each in batch.photos([path], ARRAY_SUFFIXES) if path.is_dir() else ():
            self._by_stem[_stem(each.relative_to(path))].append(each)

    def of(self, name: Path, shape: tuple[int, ...]) -> Array:
        if (array := self._only) is None:
            if len(found := self._by_stem.get(_stem(name), [])) != 1:
                raise ValueError(f"{self._path} has {len(found) or 'no'} files named {_stem(name)}, with any suffix")
            array = self._read(found[0])
        if array.shape != shape:
            raise ValueError(f"it has the shape {shape}, but its counterpart in {self._path} has {array.shape}")
        return array

    def _read(self, path: Path) -> Array:
        return read_volume(path).voxels if self._ndim == 3 else read_numbers(path)


def _stem(name: Path) -> Path:
    return name.with_suffix("").with_suffix("") if name.suffix.lower() == ".gz" else name.with_suffix("")


def _describe(
    recipe: Recipe,
    masks: _Companions | None,
    regions: _Companions | None,
    folder: Path,
    n_threads: int | None,
    path: Path,
) -> Sequence[Described]:
    """One entry, or one for each label that has a pixel to count."""
    if recipe.ndim == 2 and holds_array(path):
        raise ValueError(f"{path} is read only as a volume; give --cube or --top")
    pixels, spacing = read_volume(path) if recipe.ndim == 3 else Volume(read_grey(path))
    name = path.relative_to(folder)
    with errors_about(path):
        mask, labels = (each.of(name, pixels.shape) if each else None for each in (masks, regions))
        if mask is not None and not mask.any():
            raise ValueError("its mask is empty")
        pixels = fit_square(pixels, recipe.size) if recipe.size else pixels
        if labels is None:
            return [Described(name.as_posix(), None, recipe.apply(pixels, mask, None, spacing, n_threads))]
        # Atlases number their regions sparsely, so only those that occur get a histogram.
        numbers, places = np.unique(labels, return_inverse=True)
        if not np.array_equal(numbers, np.floor(numbers)):
            raise ValueError("its labels are not all whole numbers")
        histograms = recipe.apply(pixels, mask, places.reshape(labels.shape), spacing, n_threads)
        rows = zip(map(int, numbers), histograms[:, None], strict=True)
        if not (described := [Described(name.as_posix(), *row) for row in rows if row[1].any()]):
            raise ValueError("none of its pixels is counted")
        return described
