"""Learns the bins of local variance as Ojala and others do: each holds an equal share of the training pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lbpcore._arguments import Array
from lbpcore.descriptors.codes import local_variance
from lbpcore.descriptors.counter import Counter
from lbpcore.descriptors.pattern import Pattern
from lbpcore.descriptors.pixels import pixel_batch

_MOST_VALUES = 2_000_000


def learn_edges(
    batches: Sequence[Array],
    pattern: Pattern,
    bins: int,
    mask: ArrayLike | None,
    channel_axis: int | None,
    n_threads: int | None,
) -> Array:
    """From the pixels within the masks, or from a seeded sample of those if they are many."""
    counter = Counter([pattern], "var", None, None, None, "edge", n_threads, None)
    counted = sum(np.ma.count(batch) for batch in batches)
    share, rng, values = _MOST_VALUES / max(counted, 1), np.random.default_rng(0), []
    for batch in batches:
        array, flags = counter.prepare(batch, mask, channel_axis)
        shape = array.shape[-pattern.ndim :]
        inside = np.broadcast_to(True, array.shape) if flags is None else np.resize(flags != 0, array.shape)
        for image, within in zip(pixel_batch(array).reshape(-1, *shape), inside.reshape(-1, *shape), strict=True):
            variances = _variances_within(image, within, pattern, n_threads)
            values.append(variances if share >= 1 else rng.choice(variances, rng.binomial(len(variances), share)))
    if not any(map(len, values)):
        raise ValueError("no pixel lies within the masks, so there is nothing to learn the bins from")
    return np.asarray(np.quantile(np.concatenate(values), np.arange(1, bins) / bins))


def _variances_within(image: Array, within: Array, pattern: Pattern, n_threads: int | None) -> Array:
    """Without those that read a NaN outside the mask."""
    if image.dtype.kind == "f" and (missing := ~np.isfinite(image) & ~within).any():
        within = within & (local_variance(missing, pattern, n_threads=n_threads) == 0)
        image = np.where(missing, 0, image)
    return np.asarray(local_variance(image, pattern, n_threads=n_threads)[within])
