"""The batch and the destination that options describe, and the report at a batch's end."""

from collections.abc import Mapping
from pathlib import Path

import click

from lbpcore.cli.reporting import announce, complain, on_terminal
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import Destination, Task


def new_batch(threads: int | None) -> Batch:
    return Batch(threads, on_terminal(), complain)


def destination(output: Path, force: bool, skip_existing: bool) -> Destination:
    if force and skip_existing:
        raise click.UsageError("--force and --skip-existing contradict each other")
    return Destination(output, "replace" if force else "skip" if skip_existing else "refuse")


def finish(batch: Batch, result: dict[str, object], as_json: bool, *lines: str) -> None:
    """Prints the result and what was skipped, and exits with 1 if anything failed."""
    hidden, existing = list(map(str, batch.hidden)), list(map(str, batch.existing))
    notes = [f"Skipped {path}, which is hidden" for path in hidden]
    if batch.other_files:
        notes.append(f"Skipped {counted(batch.other_files, 'other file')} with no picture")
    if existing:
        notes.append(f"Skipped {counted(len(existing), 'input')} with an existing result")
    if notes:
        result = result | {"skipped": {"hidden": hidden, "other_files": batch.other_files, "existing": existing}}
    if as_json or lines or notes:
        announce(result | {"errors": batch.errors}, as_json, *lines, *notes)
    if batch.errors:
        raise click.exceptions.Exit(1)


def finish_files(
    batch: Batch, done: Mapping[Task, Mapping[str, object]], noun: str, output: Path, as_json: bool, *lines: str
) -> None:
    """The same for a file from each input, with any details of each."""
    written = [{"input": str(task.source), "output": str(task.target), **more} for task, more in done.items()]
    total = [f"Wrote {counted(len(done), noun)} to {output}"] if done else []
    finish(batch, {"written": written}, as_json, *lines, *total)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
