"""The inversion paper's method: one dictionary for faces and their glyphs together."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from lbpcore._arguments import Array, real_number, whole_number
from lbpcore._runtime import Progress, progress_callback, require_memory
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.glyphs import glyph_array
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.descriptors.pixels import image_array, white_level
from lbpcore.learning.arguments import Seed
from lbpcore.learning.ksvd import KSVD, Update
from lbpcore.learning.pursuit import decode, omp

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
    >>> faces = np.random.default_rng(0).integers(0, 256, (50, 16, 16), dtype=np.uint8)
    >>> model = CoupledDictionary(n_atoms=32, random_state=0).fit(faces)
    >>> model.invert(lbp(faces[:3])).shape
    (3, 16, 16)
    """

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
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, faces: ArrayLike, y: object = None) -> Self:
        """Learn from aligned grey faces of shape (count, height, width).

        White is 255; or 1 for floats that are all below 2; or for uint16, that of the 8, 10, 12, 14 or 16 bits in use.
        """
        images = image_array("faces", faces)
        if images.ndim != 3 or images.size == 0:
            raise ValueError(f"faces (shape {images.shape}) must be a batch of shape (count, height, width)")
        n_atoms = whole_number("n_atoms", self.n_atoms, least=1)
        n_nonzero = whole_number("n_nonzero", self.n_nonzero, least=1)
        if n_nonzero > n_atoms:
            raise ValueError(f"n_nonzero={n_nonzero} exceeds n_atoms={n_atoms}")
        if not 0 < real_number("pixel_weight", self.pixel_weight) < math.inf:
            raise ValueError(f"pixel_weight={self.pixel_weight} must be above 0")

        stacked = self._stack(images)
        means = stacked.mean(axis=0, dtype=np.float64).astype(np.float32)
        stacked -= means
        pixel_norm, glyph_norm = np.sqrt(np.einsum("nhij,nhij->h", stacked, stacked, dtype=float))
        if pixel_norm == 0 or glyph_norm == 0:
            raise ValueError(f"faces (shape {images.shape}) must hold at least two with different glyphs")
        weight = float(self.pixel_weight * glyph_norm / pixel_norm)
        stacked[:, 0] *= weight

        samples = stacked.reshape(len(stacked), -1)
        n_atoms = min(n_atoms, len(samples))
        # Atoms that begin as whole faces and move plainly invert unseen glyphs best.
        learner = KSVD(n_atoms, min(n_nonzero, n_atoms), self.max_iter, self.update, "samples", self.random_state)
        learner.set_params(momentum=False, n_threads=self.n_threads, progress=self.progress).fit(samples)
        # An atom that no face uses can be a random direction, whose pixel half would be noise.
        atoms = learner.components_[np.unique(learner.transform(samples).indices)]
        pixel_atoms, glyph_atoms = np.hsplit(atoms, 2)
        self.pixel_atoms_, self.glyph_atoms_ = pixel_atoms / weight, glyph_atoms.copy()
        self.pixel_mean_, self.glyph_mean_ = means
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
            sparse = omp(signals, self.glyph_atoms_, n_nonzero, n_threads=self.n_threads)
            pixels = decode(sparse, self.pixel_atoms_, self.n_threads)
            pixels += self.pixel_mean_.ravel()
            faces[first : first + step] = np.rint(pixels.clip(0, 255, out=pixels), out=pixels)
            if report:
                report(first + len(signals), len(rows))
        return faces.reshape(glyphs.shape)

    def _stack(self, images: Array) -> NDArray[np.float32]:
        """Shape (samples, 2, height, width): each face in grey levels of 0 to 255, and its glyph."""
        views = [images, images[..., ::-1]] if self.mirror else [images]
        require_memory(8 * len(views) * images.size, f"training on {len(images)} faces of shape {images.shape[1:]}")
        scale = 255 / white_level("faces", images)
        stacked = np.empty((len(views), len(images), 2, *images.shape[1:]), np.float32)
        for view, part in zip(views, stacked, strict=True):
            part[:, 1] = lbp(view, self.pattern, n_threads=self.n_threads)
            np.multiply(view, np.float32(scale), out=part[:, 0], casting="unsafe")
        return stacked.reshape(-1, *stacked.shape[2:])
