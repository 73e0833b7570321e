"""Runs a command's steps over many files, and carries on past the bad ones."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from lbpcore._arguments import Array
from lbpcore._parallel import FACES_FOR_A_PROCESS, map_files
from lbpcore.cli.reporting import USER_ERRORS, announce, complain, describe, on_terminal

if TYPE_CHECKING:
    from lbpcore.cli.outputs import Task
    from lbpcore.faces import Detector

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def apply_to_image(work: Callable[[Array], Array], path: Path, size: int | None) -> Array:
    """`work` on the file's grey pixels, fitted to `size` if that is given. Its errors name the file."""
    from lbpcore.images.reading import read_grey
    from lbpcore.images.resizing import fit_square

    pixels = read_grey(path)
    try:
        return work(fit_square(pixels, size) if size else pixels)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _attempt(work: Callable[[_Item], _Result], item: _Item) -> tuple[_Result] | str:
    try:
        return (work(item),)
    except USER_ERRORS as error:
        return describe(error)


class Batch:
    def __init__(self, threads: int | None) -> None:
        self._threads = threads
        self.errors: list[str] = []

    def each(
        self, label: str, work: Callable[[_Item], _Result], items: Sequence[_Item], per_process: int = 0
    ) -> dict[_Item, _Result]:
        """The results of the items that succeed. Each of the others gets a line on standard error."""
        results = {}
        outcomes = map_files(partial(_attempt, work), items, self._threads, on_terminal(), label, per_process)
        for item, outcome in zip(items, outcomes, strict=True):
            if isinstance(outcome, str):
                complain(outcome)
                self.errors.append(outcome)
            else:
                results[item] = outcome[0]
        return results

    def aligned(self, paths: Sequence[Path], detector: "Detector | None" = None) -> dict[Path, Array]:
        """The most prominent face of each photo that has one."""
        from lbpcore.faces import align

        return self.each("Aligning", partial(align, detector=detector), paths, FACES_FOR_A_PROCESS)

    def finish(self, result: dict[str, object], as_json: bool, *lines: str) -> None:
        """Prints the result, and exits with 1 if anything failed."""
        if as_json or lines:
            announce(result | {"errors": self.errors}, as_json, *lines)
        if self.errors:
            raise click.exceptions.Exit(1)

    def finish_files(
        self, done: Mapping["Task", Mapping[str, object] | None], noun: str, output: Path, as_json: bool, *lines: str
    ) -> None:
        """The same for a file from each input, with any details of each."""
        written = [
            {"input": str(task.source), "output": str(task.target), **(more or {})} for task, more in done.items()
        ]
        total = [f"Wrote {len(done)} {noun}{'s' * (len(done) > 1)} to {output}"] if done else []
        self.finish({"written": written}, as_json, *lines, *total)
