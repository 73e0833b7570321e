"""`invert_histograms`, for OpenCV's LBPH and for histograms like it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import real_array
from lbpcore._runtime import Progress
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.neural.grids import BINS, CELLS
from lbpcore.inversion.neural.histogram_inverter import HistogramInverter
from lbpcore.storage.files import FilePath


def invert_histograms(
    histograms: ArrayLike,
    pattern: Pattern | None = None,
    *,
    model: FilePath | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> NDArray[np.uint8]:
    """Rebuild faces of 128x128 from their LBP histograms, with a bundled network. It needs the `[face]` extra.

    It draws a face whatever the histograms are of. For any other grid or pattern, use `TemplateInverter`.

    Parameters
    ----------
    histograms : array of shape (..., 16384) or (..., 64, 256)
        As OpenCV's LBPH makes them by default, or `lbp_histograms` under any `normalize`, each of a box around a face.
    pattern : Pattern, optional
        The one that `lbp_histograms` was given: a 3x3 square or a circle of 8 points at radius 1, in any ordering.
        By default the histograms themselves show whether they are all OpenCV's or all the standard square's.
    model : path, optional
        A network of your own, from `lbpcore train inverter --source histograms`.
    """
    given = real_array("histograms", histograms)
    axes = 1 if given.shape[-1:] == (CELLS**2 * BINS,) else 2
    inverter = HistogramInverter(model, n_threads, progress)
    inverter.check((CELLS**2, BINS) if axes == 1 else given.shape[-2:], pattern)
    faces = inverter.invert(given.reshape(-1, CELLS**2, BINS), pattern)
    return faces.reshape(*given.shape[:-axes], *faces.shape[1:])
