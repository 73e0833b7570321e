"""`lbpcore train`."""

import click

from lbpcore.cli.train.inverters import dictionary, inverter
from lbpcore.cli.train.verifiers import lbp_faces, verifier


@click.group(commands=[dictionary, inverter, lbp_faces, verifier])
def train() -> None:
    """Train a model on a folder of images."""
