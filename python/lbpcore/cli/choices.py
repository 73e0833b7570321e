"""The patterns, detectors and models that options name."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from lbpcore.cli.reporting import on_terminal
from lbpcore.descriptors.pattern import Mapping, Pattern
from lbpcore.inversion.methods import Method

if TYPE_CHECKING:
    from lbpcore.faces import Detector
    from lbpcore.inversion.coupled import CoupledDictionary


def pattern_from(points: int | None, radius: float, mapping: Mapping, ordering: list[int] | None) -> Pattern:
    """The pattern that the `coding` options describe."""
    if points is None and mapping != "raw":
        raise click.UsageError(f"--mapping {mapping} is for circles; add --points, such as --points 8")
    if points is None and radius not in (1, 2, 3):
        raise click.UsageError(f"--radius {radius:g} must be 1, 2 or 3 for a square; add --points for a circle")
    try:
        return Pattern.circular(points, radius, ordering, mapping) if points else Pattern.square(int(radius), ordering)
    except ValueError as error:
        raise click.UsageError(str(error)) from error


def detector_from(name: str) -> "Detector":
    """The detector, once it is clear that its package is there."""
    from lbpcore.faces import CascadeDetector, HogDetector

    detector = HogDetector() if name == "hog" else CascadeDetector()
    detector(np.zeros((64, 64), np.uint8))
    return detector


def dictionary_from(settings: dict[str, Any], threads: int | None) -> "CoupledDictionary":
    """An unfitted model with the `dictionary_settings` that were given."""
    from lbpcore.inversion.coupled import CoupledDictionary

    given = {name: value for name, value in settings.items() if value is not None}
    pattern = pattern_from(None, given.pop("radius"), "raw", given.pop("ordering", None))
    model = CoupledDictionary(pattern, **given, n_threads=threads, progress=on_terminal())
    if model.n_nonzero > model.n_atoms:
        raise click.UsageError(f"--atoms {model.n_atoms} must be at least --nonzero {model.n_nonzero}")
    return model


def inverter_from(
    method: Method | None, model_path: Path | None, threads: int | None
) -> tuple[Method, "Path | CoupledDictionary | None"]:
    """The method that the `inverter` options name, and any network's file or dictionary, once seen to work."""
    from lbpcore.inversion.methods import invert

    if method == "neural" or (model_path and model_path.suffix.lower() == ".onnx" and not method):
        invert([[0]], method="neural", model=model_path)
        return "neural", model_path
    if model_path is None:
        return "direct", None
    if method:
        raise click.UsageError("--method direct takes no --model")
    from lbpcore.inversion.coupled import CoupledDictionary
    from lbpcore.models import load

    model = load(model_path)
    if not isinstance(model, CoupledDictionary):
        raise ValueError(f"{model_path} holds a {type(model).__name__}, not a CoupledDictionary")
    model.set_params(n_threads=threads)
    return "direct", model
