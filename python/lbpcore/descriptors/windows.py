"""A histogram around every pixel."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore._arguments import Array
from lbpcore._dask import is_dask, threads_for
from lbpcore.descriptors.cells import sides
from lbpcore.descriptors.chunked import by_whole_images
from lbpcore.descriptors.codes import Border, coded_shape
from lbpcore.descriptors.counter import Counter, Normalize, Patterns, pattern_list
from lbpcore.descriptors.variants import Variant, native_variant


def lbp_windows(
    images: ArrayLike,
    pattern: Patterns = None,
    window: int | tuple[int, int] = 15,
    *,
    variant: Variant = "lbp",
    threshold: float | None = None,
    variance_edges: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    normalize: Normalize = "l1",
    border: Border = "edge",
    channel_axis: int | None = None,
    n_threads: int | None = None,
) -> NDArray[np.float32]:
    """The histogram of the window around each pixel, for segmenting by texture. Its size does not affect the time.

    Parameters
    ----------
    images : array of shape (..., height, width)
    window : odd number, or (height, width)
        It is centred on the pixel, and cut at the image's edge.
    pattern, variant, threshold, variance_edges, mask, normalize, border, n_threads
        As in `lbp_histograms`. The result takes 4 bytes for each bin of each pixel, so a mapping saves much.
    channel_axis : int, optional
        The axis of colour channels. In the result, they come just before the bins.

    Returns
    -------
    float32 array of shape (..., height, width, bins)

    Examples
    --------
    >>> from lbpcore import Pattern
    >>> lbp_windows(np.zeros((40, 60)), Pattern.circular(mapping="rotation_uniform"), window=9).shape
    (40, 60, 10)
    """
    patterns, threads = pattern_list(pattern), threads_for(images, n_threads)
    counter = Counter(patterns, variant, threshold, variance_edges, normalize, border, threads, None)

    def count(images: Any, mask: Any = None, axis: int | None = None) -> Array:
        array, flags = counter.prepare(images, mask, axis)
        rows = counter.count(array, flags, sides("window", window))
        reach = native_variant(variant, None, None).reach(patterns[0]._native)
        return rows.reshape(*coded_shape(array.shape, reach, border), rows.shape[1])

    if is_dask(images):
        histograms = cast(Array, by_whole_images(count, images, 2, channel_axis, mask=mask))
    else:
        histograms = count(images, mask, channel_axis)
    return histograms if channel_axis is None else np.moveaxis(histograms, 0, -2)
