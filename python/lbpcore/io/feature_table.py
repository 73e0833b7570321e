"""The CSV file that `lbpcore features` writes."""

from collections.abc import Iterable

from lbpcore.io.features import Described, Recipe
from lbpcore.storage.files import FilePath, atomic_write
from lbpcore.storage.numbers import as_words


def save_table(path: FilePath, entries: Iterable[Described], recipe: Recipe) -> None:
    """A row for each entry, as it comes."""
    with atomic_write(path) as file:
        file.write(f"{','.join(['file', *['label'] * recipe.by_label, *recipe.column_names()])}\n".encode())
        for name, label, histograms in entries:
            fields = [_as_text(name), *[str(label)] * recipe.by_label, *as_words(histograms.ravel())]
            file.write(f"{','.join(fields)}\n".encode(errors="backslashreplace"))


def _as_text(name: str) -> str:
    """With "./" before it, a path is the same path, and no spreadsheet takes it for a formula."""
    return '"{}{}"'.format("" if name[:1].isalnum() else "./", name.replace('"', '""'))
