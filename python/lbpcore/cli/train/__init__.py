"""`lbpcore train`."""

import click

from lbpcore.cli.groups import LazyGroup


@click.group(
    cls=LazyGroup,
    summaries={
        "dictionary": ("train.inverters", "Learn a coupled dictionary from aligned faces."),
        "inverter": ("train.inverters", "Train the neural inverter."),
        "lbp-faces": ("train.verifiers", "Learn the paper's LBP-Faces verifier."),
        "verifier": ("train.verifiers", "Learn a face verifier like the bundled one."),
    },
)
def train() -> None:
    """Train a model on a folder of images."""
