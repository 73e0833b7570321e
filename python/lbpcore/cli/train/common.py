"""What the training commands share."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lbpcore.cli import options

if TYPE_CHECKING:
    from lbpcore.storage.checkpoint import Checkpoint

folder = click.argument("folder", type=options.FOLDER)
people = click.option("--people", type=options.FILE, help="One of LFW's lists of people. Only their photos are used.")
checkpoint_every = click.option(
    "--checkpoint-every",
    metavar="SECONDS",
    type=click.FloatRange(0),
    default=30,
    help="How often to write MODEL.checkpoint, from which the same command resumes.",
)


def _file_name(_context: click.Context, _option: click.Parameter, text: str) -> Path:
    if text.endswith(("/", os.sep)):
        raise click.BadParameter(f"{text} names a folder, and a model is one file")
    return Path(text)


output = click.option("-o", "--output", metavar="PATH", callback=_file_name, required=True, help="The model file.")


@contextmanager
def resumable(output: Path, seconds: float) -> Iterator["Checkpoint"]:
    """The checkpoint beside `output`. It goes once the block has written the model."""
    from lbpcore.storage.checkpoint import Checkpoint

    path = output.with_name(f"{output.name}.checkpoint")
    yield Checkpoint(path, seconds)
    path.unlink(missing_ok=True)


def check_output(output: Path, force: bool, inputs: Iterable[Path]) -> None:
    from lbpcore.cli.outputs import check_not_inputs, check_writable

    check_writable(output, force)
    check_not_inputs([output], inputs)
