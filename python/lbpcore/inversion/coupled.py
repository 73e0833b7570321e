"""The inversion paper's method: one dictionary for faces and their glyphs together."""

import math
from typing import ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from lbpcore import _core
from lbpcore._arguments import Array, real_number, whole_number
from lbpcore._dask import is_dask, stand_in, threads_for
from lbpcore._runtime import Progress, progress_callback
from lbpcore.descriptors.glyphs import glyph_array
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.descriptors.pixels import image_array, white_level
from lbpcore.inversion.coupling import atom_halves, new_learner, translate
from lbpcore.inversion.stacking import Stacker, Standardiser
from lbpcore.learning.arguments import Seed
from lbpcore.learning.blocks import Blocks, unchanged
from lbpcore.learning.ksvd import Update
from lbpcore.learning.memory import MemoryLimit
from lbpcore.storage.checkpoint import Checkpoint
from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import Entry

_BYTES_PER_ENTRY = 5  # A stacked row's float, and a byte towards the LBP codes that it is made from.
_BLOCK_PIXELS = 2**26  # Glyphs are inverted in blocks, so that the float copies stay small.


class CoupledDictionary(BaseEstimator):  # type: ignore[misc]
    """Turn LBP glyphs back into faces, after Juefei-Xu and Savvides, "Learning to Invert Local Binary Patterns".

    Each face is stacked with its glyph, and K-SVD learns atoms for the pair. A new glyph is coded on the atoms'
    glyph halves, and the same coefficients on their pixel halves give the face.

    Parameters
    ----------
    pattern : Pattern, optional
        The standard 3x3 square by default. Only glyphs under this ordering invert well.
    n_atoms : int
        The most atoms. A small training set gives fewer: at most one for each face and mirror image.
    n_nonzero : int
        Atoms for each training face.
    max_iter, random_state, update, n_threads
        As in `KSVD`.
    pixel_weight : float
        The pixel half's RMS as a fraction of the glyph half's, once both are centred. A small weight makes
        training choose the atoms that a glyph alone would choose.
    mirror : bool
        Train on the faces' mirror images too.
    memory_limit : int or str, optional
        The most working memory, in bytes or as in "2GB". A fit that needs more reads the samples a block at a time.
        By default a large memory map is read so, and so is every Dask array.
    progress : callable or True, optional
        Called with (done, total): iterations in `fit`, and glyphs in `invert`. True shows a bar.

    Attributes
    ----------
    pixel_atoms_, glyph_atoms_ : arrays of shape (atoms, height * width)
    pixel_mean_, glyph_mean_ : arrays of shape (height, width)
    errors_ : array
        K-SVD's RMSE on the stacked halves, after each iteration.

    Examples
    --------
    >>> from lbpcore import lbp
    >>> faces = np.random.default_rng(0).integers(0, 256, (50, 16, 16), dtype=np.uint8)
    >>> model = CoupledDictionary(n_atoms=32, random_state=0).fit(faces)
    >>> model.invert(lbp(faces[:3])).shape
    (3, 16, 16)
    """

    layout: ClassVar = {
        "pixel_atoms_": Entry(("atoms", "pixels")),
        "glyph_atoms_": Entry(("atoms", "pixels")),
        "pixel_mean_": Entry(("height", "width")),
        "glyph_mean_": Entry(("height", "width")),
    }

    def __init__(
        self,
        pattern: Pattern | None = None,
        n_atoms: int = 2048,
        n_nonzero: int = 8,
        max_iter: int = 10,
        random_state: Seed = None,
        *,
        update: Update = "approximate",
        pixel_weight: float = 0.07,
        mirror: bool = True,
        memory_limit: MemoryLimit = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.pattern = pattern
        self.n_atoms = n_atoms
        self.n_nonzero = n_nonzero
        self.max_iter = max_iter
        self.random_state = random_state
        self.update = update
        self.pixel_weight = pixel_weight
        self.mirror = mirror
        self.memory_limit = memory_limit
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, faces: ArrayLike, y: object = None, *, checkpoint: FilePath | Checkpoint | None = None) -> Self:
        """Learn from aligned grey faces of shape (count, height, width).

        White is 255; or 1 for floats that are all below 2; or for uint16, that of the 8, 10, 12, 14 or 16 bits in use.
        `checkpoint` is as in `KSVD.fit`.
        """
        images = image_array("faces", stand_in(faces) if is_dask(faces) else faces)
        if images.ndim != 3 or images.size == 0:
            raise ValueError(f"faces (shape {images.shape}) must be a batch of shape (count, height, width)")
        pattern = pattern_or_standard(self.pattern)
        n_atoms = whole_number("n_atoms", self.n_atoms, least=1)
        n_nonzero = whole_number("n_nonzero", self.n_nonzero, least=1)
        if n_nonzero > n_atoms:
            raise ValueError(f"n_nonzero={n_nonzero} exceeds n_atoms={n_atoms}")
        if not 0 < real_number("pixel_weight", self.pixel_weight) < math.inf:
            raise ValueError(f"pixel_weight={self.pixel_weight} must be above 0")

        given, views = cast(Array, faces) if is_dask(faces) else images, 2 if self.mirror else 1
        n_atoms = min(n_atoms, views * len(images))
        learner = new_learner(n_atoms, n_nonzero, self.max_iter, self.update, self.random_state)
        learner.set_params(n_threads=self.n_threads, progress=self.progress)
        shape = _core.SampleShape(views * len(images), 2 * images[0].size, _BYTES_PER_ENTRY, True)
        purpose = f"training on {len(images)} faces of shape {images.shape[1:]}"
        step = learner.block_rows(given, shape, self.memory_limit, purpose)
        threads = threads_for(faces, self.n_threads)
        stacker = Stacker(pattern, self.mirror, white_level("faces", given), threads)

        if step is None:
            rows = stacker(images)
            blocks = Blocks(rows, unchanged, len(rows))
            standardiser = Standardiser.of(blocks, self.pixel_weight)
            learner.fit_rows(standardiser(rows), checkpoint)
        else:
            blocks = Blocks(given, stacker, step // views)
            standardiser = Standardiser.of(blocks, self.pixel_weight)
            learner.fit_rows(blocks := blocks.then(standardiser), checkpoint)
        self.pixel_atoms_, self.glyph_atoms_ = atom_halves(learner, blocks, standardiser, threads)
        self.pixel_mean_, self.glyph_mean_ = standardiser.means.reshape(2, *images.shape[1:])
        self.errors_ = learner.errors_
        return self

    def invert(self, codes: ArrayLike, n_nonzero: int | None = None) -> NDArray[np.uint8]:
        """The faces for glyphs of shape (..., height, width), as `lbp` gives them with its default border.

        `n_nonzero` is the number of atoms for each glyph: by default, four times that of training.
        """
        check_is_fitted(self)
        glyphs = glyph_array("codes", codes, pattern_or_standard(self.pattern))
        shape = self.glyph_mean_.shape
        if glyphs.shape[-2:] != shape:
            raise ValueError(f"codes has shape {glyphs.shape}, but this model inverts glyphs of shape {shape}")
        if n_nonzero is None:
            n_nonzero = min(4 * self.n_nonzero, len(self.glyph_atoms_))
        report = progress_callback(self.progress, "Inverting")
        rows = glyphs.reshape(-1, self.glyph_mean_.size)
        faces = np.empty(rows.shape, np.uint8)
        step = max(1, _BLOCK_PIXELS // rows.shape[1])
        for first in range(0, len(rows), step):
            signals = np.subtract(rows[first : first + step], self.glyph_mean_.ravel(), dtype=np.float32)
            pixels = translate(signals, self.glyph_atoms_, self.pixel_atoms_, n_nonzero, self.n_threads)
            pixels += self.pixel_mean_.ravel()
            faces[first : first + step] = np.rint(pixels.clip(0, 255, out=pixels), out=pixels)
            if report:
                report(first + len(signals), len(rows))
        return faces.reshape(glyphs.shape)
