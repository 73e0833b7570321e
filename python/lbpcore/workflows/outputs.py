"""Where each result goes, so that none overwrites an input, another result or, unless that is asked for, anything."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from lbpcore._errors import UsageError
from lbpcore.images.folders import start_of
from lbpcore.images.formats import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from lbpcore.images.writing import written_by
from lbpcore.storage.files import atomic_write, check_not_inputs, remove_dead_drafts
from lbpcore.storage.sealed_file import SEALED
from lbpcore.workflows.batch import Batch

Existing: TypeAlias = Literal["refuse", "replace", "skip"]
"""What to do about a result that is already there."""


@dataclass(frozen=True)
class Task:
    source: Path
    target: Path
    replace: bool = False

    def __str__(self) -> str:
        return str(self.source)

    def check(self) -> None:
        check_writable(self.target, self.replace)

    def write(self, contents: bytes, durable: bool = False) -> None:
        with atomic_write(self.target, durable, tidy=False) as file:
            file.write(contents)


@dataclass(frozen=True)
class Destination:
    """A file if it is named like one, and else a folder that repeats the inputs' structure."""

    path: Path
    existing: Existing = "refuse"

    def plan(
        self, inputs: Sequence[Path], sources: Sequence[Path], suffixes: Sequence[str] | Mapping[Path, Sequence[str]]
    ) -> list[Task]:
        """A task for each of `sources`, which were found among and below `inputs`.

        `suffixes` are those that a result may have, the usual one first: for all, or for each source.
        """
        allowed = suffixes if isinstance(suffixes, Mapping) else dict.fromkeys(sources, suffixes)
        if self.is_file:
            if self.path.suffix.lower() not in (first := allowed[sources[0]]):
                raise UsageError(f"{self.path} would not keep the result exactly; use {' or '.join(first)}")
            if len(inputs) > 1 or inputs[0].is_dir():
                raise UsageError(f"{self.path} is one file, but there are several inputs; name a folder")
            targets = [self.path]
        else:
            stems = _stems(
                inputs, [source.with_suffix("") if source.suffix == SEALED else source for source in sources]
            )
            targets = [self.path / f"{stem}{allowed[source][0]}" for stem, source in zip(stems, sources, strict=True)]
        check_not_inputs(targets, sources)
        for folder in {target.parent for target in targets}:
            remove_dead_drafts(folder)
        return [Task(*each, self.existing == "replace") for each in zip(sources, targets, strict=True)]

    def unfinished(self, tasks: Sequence[Task], batch: Batch) -> list[Task]:
        """A result is there only if it is whole, so its task may be skipped."""
        finished = {task for task in tasks if self.existing == "skip" and task.target.is_file()}
        batch.existing += [task.source for task in tasks if task in finished]
        return [task for task in tasks if task not in finished]

    @property
    def is_file(self) -> bool:
        return self.path.suffix.lower() in (*PHOTO_SUFFIXES, *VIDEO_SUFFIXES, ".npy", ".npz") and not self.path.is_dir()


def find_sources(
    inputs: Sequence[Path],
    destinations: Sequence[Destination],
    is_result: Callable[[Path], bool],
    batch: Batch,
    also: Sequence[str] = (),
) -> list[Path]:
    """Each photo among and below `inputs`, once. Results of an earlier run into the same folders are not among them.

    A destination inside an input folder is not searched. Where results lie among the inputs, `is_result` knows them.
    """
    folders = [each.path.resolve() for each in destinations if not each.is_file]
    found: dict[Path, Path] = {}
    for path in batch.photos(inputs, also, folders):
        found.setdefault(_absolute(path), path)

    def is_earlier_result(path: Path) -> bool:
        return not set(folders).isdisjoint(Path(os.path.realpath(path)).parents) and is_result(path)

    sources = [path for path in found.values() if not is_earlier_result(path)]
    if not sources:
        raise ValueError(f"every input, such as {next(iter(found.values()))}, is a result of this command")
    return sources


def is_signed(software: str, path: Path) -> bool:
    """Whether `encode_png` or `encode_jpeg` wrote the file for this `software`."""
    return written_by(software, start_of(path, 2**17))  # In a JPEG file, a colour profile comes first.


def check_suffix(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise UsageError(f"{path} must end in {suffix}")


def check_writable(path: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Fails now if writing `path` would fail, or overwrite, after the work."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder")
    if path.exists() and not force:
        raise FileExistsError(f"{path} exists; --force overwrites it")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a regular file")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"{path} cannot be written: {folder} is not a writable folder")
    check_not_inputs([path], inputs)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links keep their own names)


def _stems(inputs: Sequence[Path], sources: Sequence[Path]) -> list[str]:
    """Each result's path within the destination, without its suffix."""
    root = os.path.commonpath([_absolute(path if path.is_dir() else path.parent) for path in inputs])
    names = [_absolute(source).relative_to(root) for source in sources]
    # a.jpg and a.png become a.jpg.png and a.png.png. Some file systems ignore case.
    counts = Counter(str(name.with_suffix("")).casefold() for name in names)
    stems: dict[str, str] = {}
    for name in names:
        stem = str(name.with_suffix(""))
        if counts[stem.casefold()] > 1:
            stem = str(name)
        while stem.casefold() in stems:
            stem += "_"
        stems[stem.casefold()] = stem
    return list(stems.values())
