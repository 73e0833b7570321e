"""Runs a job's steps over many files, and carries on past the bad ones."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from lbpcore._arguments import Array
from lbpcore._errors import describe
from lbpcore._parallel import map_stream, outcomes, run_here
from lbpcore._runtime import Progress, progress_callback, thread_count
from lbpcore.images.folders import list_photos
from lbpcore.images.reading import read_grey
from lbpcore.images.resizing import fit_square

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass
class Batch:
    """How a job runs, and its account of the files that it did not do."""

    n_threads: int | None = None
    progress: Progress = None
    on_error: Callable[[str], object] | None = None
    """It is called with each of `errors` as that arises."""
    errors: list[str] = field(default_factory=list, init=False)
    """A line for each file that failed, which names it."""
    hidden: list[Path] = field(default_factory=list, init=False)
    other_files: int = field(default=0, init=False)
    """These two are as in `Listing`."""
    existing: list[Path] = field(default_factory=list, init=False)
    """The inputs that were skipped because their results exist."""

    def fail(self, message: str) -> None:
        self.errors.append(message)
        if self.on_error:
            self.on_error(message)

    def photos(
        self, inputs: Iterable[Path], also: Collection[str] = (), leave_out: Collection[Path] = ()
    ) -> list[Path]:
        """The files among `inputs`, and the photos below its folders. The other arguments are `list_photos`'s."""
        found, empty = [], []
        for path in inputs:
            if not path.is_dir():
                found.append(path)
                continue
            listing = list_photos(path, also, leave_out)
            found += listing.photos
            self.hidden += listing.hidden
            self.other_files += listing.others
            for message in listing.refused:
                self.fail(message)
            if not listing.photos:
                empty.append(f"{path} holds no photos")
        if empty and not found:
            raise ValueError("; ".join(empty))
        for message in empty:
            self.fail(message)
        return found

    def each(
        self, label: str, work: Callable[[_Item], _Result], items: Sequence[_Item], per_process: int = 0
    ) -> dict[_Item, _Result]:
        """The results of the items that succeed. `per_process` is as in `outcomes`."""
        with closing(outcomes(work, items, self.n_threads, self.progress, label, per_process)) as finished:
            pairs = zip(items, finished, strict=True)
            return {item: outcome.result() for item, outcome in pairs if self._succeeded(item, outcome)}

    def stream(self, label: str, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
        """The same results one by one, so that only a few are held at a time."""
        report = progress_callback(self.progress, label)
        finished = map_stream(partial(run_here, work), items, self.n_threads, 4 * thread_count(self.n_threads))
        for done, (item, outcome) in enumerate(zip(items, finished, strict=True), 1):
            if report:
                report(done, len(items))
            if self._succeeded(item, outcome):
                yield outcome.result()

    def _succeeded(self, item: object, outcome: Future[_Result]) -> bool:
        """A failure is added to the account."""
        if (error := outcome.exception()) is not None:
            self.fail(describe(error, item))
        return error is None

    def in_turn(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> dict[_Item, _Result]:
        """`each` for work that itself uses every thread, and reports its own progress."""
        return Batch(1, None, self.fail).each("", work, items)

    def threads_for_each(self, items: Sequence[object]) -> int | None:
        """A lone item may use all the threads."""
        return self.n_threads if len(items) == 1 else 1


@contextmanager
def errors_about(path: Path) -> Iterator[None]:
    """For work on pixels, which does not know their file."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def apply_to_grey(work: Callable[[Array], Array], path: Path, size: int | None) -> Array:
    """`work` on the file's grey pixels, fitted to `size` if that is given."""
    pixels = read_grey(path)
    with errors_about(path):
        return work(fit_square(pixels, size) if size else pixels)
