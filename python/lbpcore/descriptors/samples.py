"""The samples of a scikit-learn pipeline as batches of images, each with any mask of its own."""

import math
from itertools import groupby
from typing import Any

import numpy as np

from lbpcore._arguments import Array, real_array
from lbpcore.descriptors.cells import without_mask


def image_batches(X: Any, ndim: int, channel_axis: int | None, image_shape: tuple[int, ...] | None) -> list[Array]:
    """Each is of consecutive images with one shape and type, and is a masked array if any of them has a mask."""
    if isinstance(X, list | tuple) or getattr(X, "dtype", None) == np.dtype(object):
        runs = groupby((_image(sample, channel_axis) for sample in X), lambda image: (image.shape, image.dtype))
        batches = [_with_any_mask(list(run)) for _, run in runs]
    else:
        batches = [_with_any_mask(X)]
    if not batches or batches[0].size == 0:
        raise ValueError("X holds no image")
    if image_shape is not None:
        shape = tuple(image_shape)
        if wrong := {batch.shape[1:] for batch in batches} - {shape, (math.prod(shape),)}:
            raise ValueError(f"X holds samples of shape {wrong.pop()}, which are not flat images of shape {shape}")
        batches = [batch.reshape(len(batch), *shape) for batch in batches]
    for batch in batches:
        if batch.ndim != 1 + ndim + (channel_axis is not None):
            raise ValueError(
                f"X holds samples of shape {batch.shape[1:]}; flat rows need image_shape, colour images need "
                "channel_axis, and volumes need a pattern for volumes"
            )
    return batches


def _with_any_mask(images: Any) -> Array:
    data, unmasked = without_mask(images)
    array = real_array("X", data)
    return array if unmasked is None else np.ma.array(array, mask=~unmasked)


def _image(sample: Any, channel_axis: int | None) -> Array:
    is_sequence = isinstance(sample, list | tuple) or getattr(sample, "dtype", None) == np.dtype(object)
    if not (is_sequence and len(sample) == 2 and all(getattr(each, "ndim", 0) >= 2 for each in sample)):
        return _with_any_mask(sample)
    image, mask = _with_any_mask(sample[0]), real_array("mask", sample[1])
    if channel_axis is not None and mask.ndim < image.ndim:
        mask = np.expand_dims(mask, channel_axis)
    try:
        return np.ma.array(image, mask=np.broadcast_to(mask == 0, image.shape), copy=False)
    except ValueError:
        raise ValueError(f"a mask (shape {mask.shape}) does not match its image (shape {image.shape})") from None
