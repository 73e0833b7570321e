"""`lbpcore keygen`."""

from pathlib import Path

import click

from lbpcore.cli import options
from lbpcore.cli.reporting import announce
from lbpcore.storage import keys


@click.command()
@click.argument("file", type=options.ANY_PATH)
@options.as_json
def keygen(file: Path, as_json: bool) -> None:
    """Write a new random key that only you can read. It never replaces a file."""
    try:
        keys.save_key(keys.keygen(), file)
    except FileExistsError:
        raise ValueError(f"{file} exists, and a key never replaces a file") from None
    announce({"key_file": str(file)}, as_json, f"Wrote {file}. Keep a copy: without it, nothing brings the faces back.")
