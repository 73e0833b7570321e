"""`lbpcore info`."""

from pathlib import Path

import click

from lbpcore import _core, _runtime
from lbpcore.cli import options
from lbpcore.cli.reporting import announce
from lbpcore.faces.detection.yunet_sources import yunet_source


@click.command()
@click.option("--cmake-dir", is_flag=True, help="Show only the folder of the C++ library's CMake package.")
@options.as_json
def info(cmake_dir: bool, as_json: bool) -> None:
    """Show the version, instruction set, threads and face detector in use."""
    if cmake_dir:
        folder = str(Path(_core.__file__).with_name("lib") / "cmake" / "lbpcore")
        announce({"cmake_dir": folder}, as_json, folder)
        return
    facts = _runtime.info() | {"detector": yunet_source()}
    announce(facts, as_json, *(f"{name}: {value}" for name, value in facts.items()))
