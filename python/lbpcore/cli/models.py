"""The unfitted models that options describe."""

from typing import Any

import click

from lbpcore.cli.patterns import pattern_from
from lbpcore.cli.reporting import on_terminal
from lbpcore.inversion.coupled import CoupledDictionary


def dictionary_from(settings: dict[str, Any], threads: int | None) -> CoupledDictionary:
    """An unfitted model with the `dictionary_settings` that were given."""
    given = {name: value for name, value in settings.items() if value is not None}
    pattern = pattern_from(None, given.pop("radius"), "raw", given.pop("ordering", None))
    model = CoupledDictionary(pattern, **given, n_threads=threads, progress=on_terminal())
    if model.n_nonzero > model.n_atoms:
        raise click.UsageError(f"--atoms {model.n_atoms} must be at least --nonzero {model.n_nonzero}")
    return model
