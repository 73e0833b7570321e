"""Beyond the inversion paper: how well faces come back from templates, which it holds to be impossible."""

from collections.abc import Iterator

import numpy as np

from lbpcore._arguments import Array
from lbpcore._runtime import Progress
from lbpcore.compat.lbph_file import LbphSettings
from lbpcore.compat.opencv import lbph_histograms
from lbpcore.faces import SIDE
from lbpcore.images.resizing import fit_square
from lbpcore.inversion.histograms import invert_histograms
from lbpcore.inversion.templates import TemplateInverter


def rebuilt_from_histograms(
    train: Array, test: Array, with_network: bool, n_threads: int | None, progress: Progress
) -> Iterator[tuple[str, Array]]:
    """Each inverter's name, and what it makes of the test faces' LBPH histograms."""
    size = test.shape[-1]
    known, given = (
        lbph_histograms(np.array([fit_square(face, SIDE) for face in each]), LbphSettings(), n_threads)
        for each in (train, test)
    )
    for method in ("dictionary", "linear"):
        yield method, TemplateInverter(method, n_threads=n_threads).fit(known, train).invert(given)
    if with_network:
        faces = invert_histograms(given, n_threads=n_threads, progress=progress)
        yield "network", np.array([fit_square(face, size) for face in faces])
