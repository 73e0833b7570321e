"""LBP histograms as a step of a scikit-learn pipeline."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from lbpcore._arguments import Array, whole_number
from lbpcore.descriptors.cells import Sides
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.counter import Normalize, Patterns, pattern_list
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.names import column_names
from lbpcore.descriptors.samples import image_batches
from lbpcore.descriptors.variance_edges import learn_edges
from lbpcore.descriptors.variants import Variant


class LBPTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`lbp_histograms`, flattened to a row for each image. Only the variant "var" learns, so the rest need no `fit`.

    It takes an array of images or volumes, or a list of them, which may differ in size if they give equally many cells.
    An image brings its own mask, also through cross-validation, as a masked array or as a pair (image, mask).

    Parameters
    ----------
    pattern, grid, regions, mask, normalize, cell, step, border, variant, threshold, labels, n_threads
        As in `lbp_histograms`.
    variance_bins : int
        For "var": `fit` finds so many bins, which hold equal shares of the training pixels, as `variance_edges_`.
    descriptive_names : bool
        Whether `get_feature_names_out` gives each column's variant, scale, cell and bin, in place of its number.
    channel_axis : int, optional
        The axis of colour channels within one image.
    image_shape : tuple, optional
        The shape of one image, if the images come as flat rows.

    Examples
    --------
    >>> from lbpcore import Pattern
    >>> LBPTransformer(Pattern.circular(mapping="uniform"), grid=(2, 2)).fit_transform(np.zeros((5, 32, 32))).shape
    (5, 236)
    """

    def __init__(
        self,
        pattern: Patterns = None,
        grid: Sides | None = (8, 8),
        regions: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        normalize: Normalize = "l1",
        *,
        variant: Variant = "lbp",
        threshold: float | None = None,
        variance_bins: int = 16,
        labels: ArrayLike | None = None,
        descriptive_names: bool = False,
        cell: Sides | None = None,
        step: Sides | None = None,
        border: Border = "edge",
        channel_axis: int | None = None,
        image_shape: tuple[int, ...] | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.pattern = pattern
        self.grid = grid
        self.regions = regions
        self.mask = mask
        self.normalize = normalize
        self.variant = variant
        self.threshold = threshold
        self.variance_bins = variance_bins
        self.labels = labels
        self.descriptive_names = descriptive_names
        self.cell = cell
        self.step = step
        self.border = border
        self.channel_axis = channel_axis
        self.image_shape = image_shape
        self.n_threads = n_threads

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> Self:
        """Check the settings on the first image, note the number of features, and for "var" learn the bins."""
        batches = self._batches(X)
        self.variance_edges_: Array | None = None
        if self.variant == "var":
            count = whole_number("variance_bins", self.variance_bins, least=1, most=256)
            self.variance_edges_ = np.array(
                [
                    learn_edges(batches, pattern, count, self.mask, self._axis, self.n_threads)
                    for pattern in pattern_list(self.pattern)
                ]
            )
        self._shape_out = self._histograms(batches[0][:1], mask=None).shape[1:]
        return self

    def transform(self, X: Iterable[ArrayLike]) -> NDArray[np.float32]:
        """A row of histograms for each image."""
        if self.variant == "var" and getattr(self, "variance_edges_", None) is None:
            raise NotFittedError('the variant "var" learns its bins, so call fit first')
        parts = [self._histograms(batch, self.mask).reshape(len(batch), -1) for batch in self._batches(X)]
        if len({part.shape[1] for part in parts}) > 1:
            raise ValueError("these images differ in their number of cells or channels; use grid, or one size")
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """The names lbp0, lbp1 and so on, or descriptive ones such as lbp_P8R1_cell0_3ones. It needs `fit`."""
        if not hasattr(self, "_shape_out"):
            raise NotFittedError("call fit before asking for the features' names")
        if not self.descriptive_names:
            return np.array([f"lbp{index}" for index in range(np.prod(self._shape_out))], dtype=object)
        *channels, count, _ = self._shape_out
        cells = [f"{'cell' if self.labels is None else 'label'}{index}" for index in range(count)]
        cells = [f"channel{channel}_{cell}" for channel in range(*channels) for cell in cells] if channels else cells
        return np.array(column_names(pattern_list(self.pattern), self.variant, self._edges, cells), dtype=object)

    @property
    def _axis(self) -> int | None:
        """Of the channels in a batch."""
        return None if self.channel_axis is None else self.channel_axis + (self.channel_axis >= 0)

    @property
    def _edges(self) -> Array | None:
        return self.variance_edges_ if self.variant == "var" else None

    def _histograms(self, batch: Array, mask: ArrayLike | None) -> NDArray[np.float32]:
        return lbp_histograms(
            batch,
            self.pattern,
            self.grid,
            self.regions,
            mask,
            self.normalize,
            variant=self.variant,
            threshold=self.threshold,
            variance_edges=self._edges,
            labels=self.labels,
            cell=self.cell,
            step=self.step,
            border=self.border,
            channel_axis=self._axis,
            n_threads=self.n_threads,
        )

    def _batches(self, X: Any) -> list[Array]:
        return image_batches(X, pattern_list(self.pattern)[0].ndim, self.channel_axis, self.image_shape)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.variant == "var"
        tags.input_tags.two_d_array = self.image_shape is not None
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
