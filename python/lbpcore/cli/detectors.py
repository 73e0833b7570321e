"""The detector that options describe."""

import click

from lbpcore.faces import CascadeDetector, Detector, HogDetector, YuNetDetector


def detector_from(name: str, threshold: float | None = None) -> Detector:
    if name == "yunet":
        return YuNetDetector(threshold=threshold)
    if threshold is not None:
        raise click.UsageError("--threshold is for the default detector")
    return HogDetector() if name == "hog" else CascadeDetector()
