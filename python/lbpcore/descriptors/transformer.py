"""LBP histograms as a step of a scikit-learn pipeline."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from lbpcore._arguments import Array, real_array
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.histograms import Normalize, Pair, lbp_histograms
from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.pixels import equal_runs


class LBPTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`lbp_histograms`, flattened to a row for each image. It learns nothing, so it works without `fit`.

    It takes an array of images or a list of them, which may differ in size if they give equally many cells.

    Parameters
    ----------
    pattern, grid, regions, mask, normalize, cell, step, border, n_threads
        As in `lbp_histograms`.
    channel_axis : int, optional
        The axis of colour channels within one image.
    image_shape : tuple, optional
        The shape of one image, if the images come as flat rows.

    Examples
    --------
    >>> LBPTransformer(Pattern.circular(mapping="uniform"), grid=(2, 2)).fit_transform(np.zeros((5, 32, 32))).shape
    (5, 236)
    """

    def __init__(
        self,
        pattern: Pattern | Sequence[Pattern] | None = None,
        grid: Pair | None = (8, 8),
        regions: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        normalize: Normalize = "l1",
        *,
        cell: Pair | None = None,
        step: Pair | None = None,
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
        self.cell = cell
        self.step = step
        self.border = border
        self.channel_axis = channel_axis
        self.image_shape = image_shape
        self.n_threads = n_threads

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> Self:
        """Check the settings on the first image, and note the number of features."""
        self._n_features_out = self._features(self._batches(X)[0][:1], mask=None).shape[1]
        return self

    def transform(self, X: Iterable[ArrayLike]) -> NDArray[np.float32]:
        """A row of histograms for each image."""
        parts = [self._features(batch, self.mask) for batch in self._batches(X)]
        if len({part.shape[1] for part in parts}) > 1:
            raise ValueError("these images differ in their number of cells or channels; use grid, or one size")
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """The names lbp0, lbp1 and so on. It needs `fit`."""
        if not hasattr(self, "_n_features_out"):
            raise NotFittedError("call fit before asking for the features' names")
        return np.array([f"lbp{index}" for index in range(self._n_features_out)], dtype=object)

    def _features(self, batch: Array, mask: ArrayLike | None) -> NDArray[np.float32]:
        axis = None if self.channel_axis is None else self.channel_axis + (self.channel_axis >= 0)
        return lbp_histograms(
            batch,
            self.pattern,
            self.grid,
            self.regions,
            mask,
            self.normalize,
            cell=self.cell,
            step=self.step,
            border=self.border,
            channel_axis=axis,
            n_threads=self.n_threads,
        ).reshape(len(batch), -1)

    def _batches(self, X: Any) -> list[Array]:
        mixed = isinstance(X, list | tuple) or getattr(X, "dtype", None) == np.dtype(object)
        batches = list(equal_runs("X", X)) if mixed else [real_array("X", X)]
        if not batches or batches[0].size == 0:
            raise ValueError("X holds no image")
        if self.image_shape is not None:
            shape = tuple(self.image_shape)
            if wrong := {batch.shape[1:] for batch in batches} - {shape, (math.prod(shape),)}:
                raise ValueError(f"X holds samples of shape {wrong.pop()}, which are not flat images of shape {shape}")
            batches = [batch.reshape(len(batch), *self.image_shape) for batch in batches]
        for batch in batches:
            if batch.ndim != 3 + (self.channel_axis is not None):
                raise ValueError(
                    f"X holds samples of shape {batch.shape[1:]}; flat rows need image_shape, and colour images "
                    "need channel_axis"
                )
        return batches

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = self.image_shape is not None
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
