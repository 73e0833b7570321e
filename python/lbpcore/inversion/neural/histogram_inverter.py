"""Inverts an 8x8 grid of histograms with a small convolutional network."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._parallel import map_parallel
from lbpcore._runtime import Progress
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.neural.crops import FACE_SIDE
from lbpcore.inversion.neural.grids import BINS, CELLS, RING, agreement, as_shares, mirrored, root_grids
from lbpcore.inversion.neural.runner import Guess, Runner
from lbpcore.storage.files import FilePath

_BATCH = 8
_VOTES = 6  # So many faces decide what a batch is.


def reads(shape: tuple[int, ...], pattern: Pattern | None) -> bool:
    """Whether the network takes a face's histograms of this shape, under this pattern."""
    neighbours = set(RING.offsets), set(Pattern.square().offsets)
    return shape == (CELLS**2, BINS) and (
        pattern is None or (pattern.mapping == "raw" and set(pattern.offsets) in neighbours)
    )


class HistogramInverter:
    """An `Inverter` that runs the bundled network, or the one in the file `model`.

    Without a pattern, a batch is taken for OpenCV's or for the standard square's, whichever fits its faces better.
    """

    pattern = None

    def __init__(self, model: FilePath | None, n_threads: int | None, progress: Progress) -> None:
        self._runner, self._n_threads, self._progress = Runner("histograms", model), n_threads, progress

    def check(self, shape: tuple[int, ...], pattern: Pattern | None) -> None:
        if not reads(shape, pattern):
            found = f"shape {shape}" if pattern is None else f"shape {shape} under {pattern}"
            raise ValueError(
                f"the network inverts {CELLS**2} cells of {BINS} bins, from the eight adjacent pixels, and these "
                f"histograms have {found}; TemplateInverter learns any kind"
            )

    def invert(self, glyphs: Array, pattern: Pattern | None, border: Border = "edge") -> NDArray[np.uint8]:
        self.check(glyphs.shape[1:], pattern)
        guess, faces = self._runner.open(), np.empty((len(glyphs), FACE_SIDE, FACE_SIDE), np.uint8)

        if len(glyphs) == 0:
            return faces
        is_opencvs = pattern is None and _are_opencvs(as_shares(glyphs[:: len(glyphs) // _VOTES + 1]), guess)
        order = RING if is_opencvs else pattern or Pattern.square()

        def run(first: int) -> None:
            grids = root_grids(shares := as_shares(glyphs[first : first + _BATCH]), order)
            for place, face in enumerate(guess(grids, mirrored(grids))):
                faces[first + place] = _in_opencvs_box(face, shares[place]) if is_opencvs else face

        map_parallel(run, range(0, len(glyphs), _BATCH), self._n_threads, self._progress, "Inverting")
        return faces


def _are_opencvs(shares: Array, guess: Guess) -> bool:
    """Read in the wrong order, histograms tell of slopes that no face has, so the network's result cannot have them."""
    as_opencvs, as_ours = (root_grids(shares, order) for order in (RING, Pattern.square()))
    return agreement(as_opencvs, guess(as_opencvs, None)) >= agreement(as_ours, guess(as_ours, None))


def _in_opencvs_box(covered: Array, shares: Array) -> Array:
    """The whole box, from the part that the grid covers.

    OpenCV leaves out the box's edge, and up to 7 more pixels at its right and bottom. The smallest share is that of
    one pixel, which gives a cell's side, and the box's is taken to be a multiple of 8.
    """
    cell = np.sqrt(1 / shares[shares > 0].min())
    pixel = FACE_SIDE / (CELLS * (cell + 1))
    before, after = round(pixel), round((CELLS - 1) * pixel)
    inside = Image.fromarray(covered).resize((FACE_SIDE - before - after,) * 2, Image.Resampling.BICUBIC)
    return np.pad(np.asarray(inside), (before, after), "edge")
