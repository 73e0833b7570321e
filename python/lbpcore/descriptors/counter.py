"""The settings that every kind of histogram shares, and the one call into the core."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, cast

from numpy.typing import ArrayLike

from lbpcore import _core
from lbpcore._arguments import Array, choice
from lbpcore._runtime import Progress, execution
from lbpcore.descriptors.cells import mask_batch, without_mask
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.pattern import Pattern, any_pattern
from lbpcore.descriptors.pixels import image_array, pixel_batch
from lbpcore.descriptors.variants import Variant, native_variant

Normalize: TypeAlias = Literal["l1", "l2", "sqrt"] | None
Patterns: TypeAlias = Pattern | Sequence[Pattern] | None


def pattern_list(pattern: Patterns) -> list[Pattern]:
    several = not isinstance(pattern, Pattern | None) and isinstance(pattern, Sequence)
    patterns = [any_pattern(each) for each in cast(Any, pattern if several else [pattern])]
    if not patterns:
        raise ValueError("give at least one pattern")
    return patterns


@dataclass
class Counter:
    patterns: list[Pattern]
    variant: Variant
    threshold: float | None
    variance_edges: ArrayLike | None
    normalize: Normalize
    border: Border
    n_threads: int | None
    progress: Progress

    @property
    def ndim(self) -> int:
        return self.patterns[0].ndim

    def prepare(
        self, images: ArrayLike, mask: ArrayLike | None, channel_axis: int | None
    ) -> tuple[Array, Array | None]:
        """The images with any channels first, and one batch of `mask` and their own masks together."""
        data, unmasked = without_mask(images)
        array = image_array("images", data, channel_axis, self.ndim)
        flags = None if mask is None else mask_batch(mask, array.shape, self.ndim, channel_axis)
        if unmasked is None:
            return array, flags
        own = mask_batch(unmasked, array.shape, self.ndim, channel_axis)
        return array, own if flags is None else (own.reshape(-1, *flags.shape) & (flags != 0)).reshape(own.shape)

    def count(self, array: Array, mask: Array | None, cells: _core.Regions | _core.Labels | tuple[int, ...]) -> Array:
        """A row for each cell of each image. Two numbers are the sides of a window around each pixel."""
        return _core.lbp_histograms(
            pixel_batch(array),
            array.shape[-3] if self.ndim == 3 else 0,
            [each._native for each in self.patterns],
            native_variant(self.variant, self.threshold, self.variance_edges),
            cells,
            mask,
            choice("normalize", "none" if self.normalize is None else self.normalize, _core.Normalization),
            choice("border", self.border, _core.Border),
            execution(self.n_threads, self.progress, "Counting"),
        )
