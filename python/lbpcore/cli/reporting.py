"""What commands print."""

import json
import sys
from collections.abc import Mapping

import click


def _one_line(text: str) -> str:
    """A file's name can hold line breaks and terminal escapes."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def complain(message: str) -> None:
    click.echo(f"lbpcore: {_one_line(message)}", err=True)


def announce(result: Mapping[str, object], as_json: bool, *lines: str) -> None:
    click.echo(json.dumps(result, indent=2) if as_json else "\n".join(map(_one_line, lines)))


def on_terminal() -> bool:
    """Whether to show progress bars."""
    return sys.stderr.isatty()
