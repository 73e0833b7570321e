"""The options that the training commands share."""

import os
from pathlib import Path

import click

from lbpcore.cli import options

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
