"""Rebuilds faces from any vectors that describe them, by learning from examples."""

from typing import ClassVar, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV
from sklearn.utils.validation import check_is_fitted

from lbpcore._arguments import Array, real_array, whole_number
from lbpcore._runtime import require_memory
from lbpcore.descriptors.pixels import image_array, white_level
from lbpcore.inversion.coupling import atom_halves, new_learner, translate
from lbpcore.inversion.stacking import Standardiser
from lbpcore.learning.arguments import Seed, draw_seed
from lbpcore.learning.blocks import Blocks, unchanged
from lbpcore.storage.layout import Entry

Method: TypeAlias = Literal["linear", "dictionary"]

_ATOMS, _NONZERO, _ITERATIONS, _PIXEL_WEIGHT = 2048, 8, 10, 0.3
_PENALTIES = np.logspace(-4, 2, 13)  # Of a component's mean sum of squares.
_BLOCK = 1024


class TemplateInverter(BaseEstimator):  # type: ignore[misc]
    """Learn to turn templates back into faces: LBP histograms of any kind, a verifier's templates, or your own.

    Templates and faces are each reduced to their principal components, and a map is learnt between those. If no
    template has a negative entry, they are taken for histograms, and their roots are used.

    Parameters
    ----------
    method : {"linear", "dictionary"}
        Ridge regression, whose penalty is chosen by leaving out each face in turn; or the inversion paper's coupled
        dictionary, which is less exact.
    n_components : int
        The most principal components of each.
    random_state, n_threads
        As in `KSVD`.

    Examples
    --------
    >>> from lbpcore import lbp_histograms
    >>> faces = np.random.default_rng(0).integers(0, 256, (50, 16, 16), dtype=np.uint8)
    >>> templates = lbp_histograms(faces, grid=(2, 2))
    >>> TemplateInverter().fit(templates, faces).invert(templates[:3]).shape
    (3, 16, 16)
    """

    layout: ClassVar = {
        "template_shape_": Entry(("axes",), kinds="i"),
        "takes_roots_": Entry(kinds="b"),
        "template_mean_": Entry(("entries",)),
        "template_axes_": Entry(("components", "entries")),
        "face_mean_": Entry(("height", "width")),
        "face_axes_": Entry(("components", "pixels")),
        "template_atoms_": Entry(("atoms", "components"), optional=True),
        "face_atoms_": Entry(("atoms", "components")),
    }

    template_atoms_: Array | None
    """The linear map has none: its `face_atoms_` has a row for each of a template's components."""

    def __init__(
        self,
        method: Method = "linear",
        n_components: int = 768,
        random_state: Seed = 0,
        *,
        n_threads: int | None = None,
    ) -> None:
        self.method = method
        self.n_components = n_components
        self.random_state = random_state
        self.n_threads = n_threads

    def fit(self, templates: ArrayLike, faces: ArrayLike) -> Self:
        """Learn from grey faces of shape (count, height, width), and a template of any one shape for each.

        It takes hundreds of people for a rough likeness, and thousands for a good one.
        """
        if self.method not in get_args(Method):
            raise ValueError(f"method={self.method!r} must be one of 'linear', 'dictionary'")
        given, images = real_array("templates", templates), image_array("faces", faces)
        if images.ndim != 3 or given.ndim < 2 or len(given) != len(images) or not (given.size and images.size):
            raise ValueError(
                f"templates (shape {given.shape}) must have one for each of faces (shape {images.shape}), which "
                "must be grey, of shape (count, height, width)"
            )
        require_memory(12 * (given.size + images.size), f"learning from {len(images)} faces")
        takes_roots, seed = bool(given.min() >= 0), draw_seed(self.random_state) % 2**32
        rows = _rows(given.reshape(len(given), -1), takes_roots)
        pixels = np.multiply(images, 255 / white_level("faces", images), dtype=np.float32).reshape(len(images), -1)
        if not (np.ptp(rows, axis=0).any() and np.ptp(pixels, axis=0).any()):
            raise ValueError("training needs at least two different faces, with different templates")
        count = min(whole_number("n_components", self.n_components, least=1), len(rows) - 1, rows.shape[1])
        (known, template_mean, template_axes), (wanted, face_mean, face_axes) = (
            _principal(each, count, seed) for each in (rows, pixels)
        )
        if self.method == "linear":
            ridge = RidgeCV(_PENALTIES * np.square(known).sum(axis=0).mean(), fit_intercept=False).fit(known, wanted)
            self.template_atoms_, self.face_atoms_ = None, np.asarray(ridge.coef_, np.float32).reshape(count, count).T
        else:
            self.face_atoms_, self.template_atoms_ = self._coupled(np.hstack([wanted, known]), seed)
        self.template_shape_, self.takes_roots_ = np.array(given.shape[1:]), takes_roots
        self.template_mean_, self.template_axes_ = template_mean, template_axes
        self.face_mean_, self.face_axes_ = face_mean.reshape(images.shape[1:]), face_axes
        return self

    def invert(self, templates: ArrayLike) -> NDArray[np.uint8]:
        """A face for each template. Any axes before a template's own are a batch."""
        check_is_fitted(self)
        given, shape = real_array("templates", templates), tuple(self.template_shape_.tolist())
        if given.shape[-len(shape) :] != shape:
            raise ValueError(f"templates has shape {given.shape}, but this model inverts templates of shape {shape}")
        flat = given.reshape(-1, len(self.template_mean_))
        faces = np.empty((len(flat), self.face_mean_.size), np.uint8)
        for first in range(0, len(flat), _BLOCK):
            known = (
                _rows(flat[first : first + _BLOCK], self.takes_roots_) - self.template_mean_
            ) @ self.template_axes_.T
            if (atoms := self.template_atoms_) is None:
                wanted = known @ self.face_atoms_
            else:
                wanted = translate(known, atoms, self.face_atoms_, min(4 * _NONZERO, *atoms.shape), self.n_threads)
            faces[first : first + _BLOCK] = np.rint((wanted @ self.face_axes_ + self.face_mean_.ravel()).clip(0, 255))
        return faces.reshape(*given.shape[: -len(shape)], *self.face_mean_.shape)

    def _coupled(self, rows: Array, seed: int) -> tuple[Array, Array]:
        blocks = Blocks(rows, unchanged, len(rows))
        standardiser = Standardiser.of(blocks, _PIXEL_WEIGHT)
        learner = new_learner(min(_ATOMS, len(rows)), min(_NONZERO, rows.shape[1]), _ITERATIONS, "approximate", seed)
        learner.set_params(n_threads=self.n_threads).fit(standardiser(rows))
        return atom_halves(learner, blocks, standardiser, self.n_threads)


def _rows(templates: Array, take_roots: bool) -> Array:
    rows = templates.astype(np.float32)
    if not np.isfinite(rows).all():
        raise ValueError("templates contains NaN or infinity")
    return np.sqrt(rows.clip(0, None, rows), out=rows) if take_roots else rows


def _principal(rows: Array, count: int, seed: int) -> tuple[Array, Array, Array]:
    """Each row's `count` components, the mean, and the axes. Any that the rows lack are zeros."""
    pca = PCA(min(count, rows.shape[1]), svd_solver="randomized", iterated_power=1, random_state=seed).fit(rows)
    axes = np.pad(pca.components_, ((0, count - pca.n_components_), (0, 0)))
    return rows @ axes.T - pca.mean_ @ axes.T, pca.mean_, axes
