"""Where each result goes, so that none overwrites an input, another result or, without --force, anything."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from lbpcore.images.reading import IMAGE_SUFFIXES
from lbpcore.storage.files import find_files


@dataclass(frozen=True)
class Task:
    source: Path
    target: Path


def check_writable(path: Path, force: bool) -> None:
    """Fails now if writing `path` would fail, or overwrite, after the work."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder")
    if path.exists() and not force:
        raise ValueError(f"{path} exists; --force overwrites it")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a regular file")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"{path} cannot be written: {folder} is not a writable folder")


def plan(
    inputs: Sequence[Path],
    output: Path,
    readable: Collection[str],
    writable: Sequence[str],
    others: Sequence[Path] = (),
) -> list[Task]:
    """A task for each file among and below `inputs`. `readable` and `writable` are suffixes.

    `output` is a file if it is named like one, and else a folder that repeats the inputs' structure. `others`
    are where the same command writes other results.
    """
    suffix = output.suffix.lower()
    if suffix in (*IMAGE_SUFFIXES, ".npy", ".npz") and not output.is_dir():
        if suffix not in writable:
            raise click.UsageError(f"{output} would not keep the result exactly; use {' or '.join(writable)}")
        if len(inputs) > 1 or inputs[0].is_dir():
            raise click.UsageError(f"{output} is one file, but there are several inputs; name a folder")
        tasks = [Task(inputs[0], output)]
    else:
        tasks = _into_folder(inputs, output, readable, writable[0], others)
    check_not_inputs((task.target for task in tasks), (task.source for task in tasks))
    return tasks


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Fails if an output is an input, under any name."""
    sources = set(map(_identity, inputs)) - {None}
    for output in outputs:
        if _identity(output) in sources:
            raise ValueError(f"{output} is an input, and would be overwritten; name another output")


def _identity(path: Path) -> tuple[int, int] | None:
    return ((status := path.stat()).st_dev, status.st_ino) if path.exists() else None


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links keep their own names)


def _into_folder(
    inputs: Sequence[Path], output: Path, readable: Collection[str], suffix: str, others: Sequence[Path]
) -> list[Task]:
    sources: dict[Path, Path] = {}
    for path in inputs:
        # Earlier results in a subfolder of an input are not inputs.
        nested = {each for each in map(_absolute, (output, *others)) if _absolute(path) in each.parents}
        for source in find_files(path, readable) if path.is_dir() else [path]:
            if not nested or nested.isdisjoint(_absolute(source).parents):
                sources.setdefault(_absolute(source), source)
    root = os.path.commonpath([_absolute(path if path.is_dir() else path.parent) for path in inputs])
    names = [source.relative_to(root) for source in sources]

    # a.jpg and a.png become a.jpg.png and a.png.png. Some file systems ignore case.
    stems = Counter(str(name.with_suffix("")).casefold() for name in names)
    taken: set[str] = set()
    tasks = []
    for source, name in zip(sources.values(), names, strict=True):
        stem = str(name.with_suffix(""))
        if stems[stem.casefold()] > 1:
            stem = str(name)
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        tasks.append(Task(source, output / f"{stem}{suffix}"))
    return tasks
