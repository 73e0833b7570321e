"""A fill that looks like a blur, and is made from the pixels outside the boxes alone."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.faces.detection.face import Box
from lbpcore.privacy.boxes import Rectangle

_GRID = 24  # A box is filled at about this many cells a side, and enlarged.
_CONTEXT = 0.25  # The share of its size by which a box's surroundings reach beyond it.
_OVAL_OPACITY = 0.75
_OVAL_EDGE = 0.55  # The share of its radius over which it fades.
_WARM_GREY = np.array([0.70, 0.60, 0.54], np.float32)


def soften(
    colours: Array, covered: NDArray[np.bool_], boxes: list[Rectangle], ovals: list[Rectangle], white: int
) -> None:
    """Fills `boxes`, which `covered` marks, with their surroundings continued inwards, and then draws `ovals` on those.

    `colours` has shape (height, width, colours), and is changed in place. What it holds in the boxes is never read.
    """
    plain = white * (_WARM_GREY if colours.shape[2] == 3 else _WARM_GREY.mean(keepdims=True))
    unknown = covered.copy()
    # Each box continues from those that are already filled, so that no edge shows between them.
    for box in sorted(boxes, key=lambda box: -box.area):
        fill = np.rint(_continued(colours, unknown, box, plain)).clip(0, white)
        np.copyto(colours[box.slices], fill, casting="unsafe", where=unknown[box.slices][..., None])
        unknown[box.slices] = False
    for box in ovals:
        part = colours[box.slices]
        y, x = (np.linspace(-1, 1, side + 2, dtype=np.float32)[1:-1] for side in (box.height, box.width))
        ramp = ((1 - np.hypot(y[:, None], x)) / _OVAL_EDGE).clip(0, 1)
        opacity = _OVAL_OPACITY * ramp * ramp * (3 - 2 * ramp) * covered[box.slices]
        part[:] = np.rint(part + opacity[..., None] * (plain - part))


def _continued(colours: Array, unknown: NDArray[np.bool_], box: Rectangle, plain: Array) -> Array:
    reach = max(2, round(_CONTEXT * max(box.width, box.height)))
    top, left = max(0, box.y - reach), max(0, box.x - reach)
    around = slice(top, box.y + box.height + reach), slice(left, box.x + box.width + reach)
    known = ~unknown[around]
    height, width = known.shape
    grid = min(width, _GRID), min(height, _GRID)
    planes = [np.where(known, plane, 0) for plane in np.moveaxis(colours[around], -1, 0)]
    sums = np.dstack([_resized(plane, grid, Image.Resampling.BOX) for plane in (*planes, known)])
    across, down = grid[0] / width, grid[1] / height
    x, y = (box.x - left) * across, (box.y - top) * down
    part = x, y, min(grid[0], x + box.width * across), min(grid[1], y + box.height * down)
    smooth = np.moveaxis(_spread(sums, plain), -1, 0)
    return np.dstack([_resized(plane, (box.width, box.height), Image.Resampling.BICUBIC, part) for plane in smooth])


def _spread(sums: Array, plain: Array) -> Array:
    """A colour for every cell, from sums of colours whose last plane is their weight.

    Where a cell's weight is below 1, the rest comes from the same sums at half the size: push-pull interpolation.
    """
    height, width = sums.shape[:2]
    weight = sums[..., -1:]
    if height == width == 1:
        return np.asarray(sums[..., :-1] / weight if weight.item() > 0 else np.broadcast_to(plain, (1, 1, len(plain))))
    half = (width + 1) // 2, (height + 1) // 2
    coarse = np.dstack([_resized(plane, half, Image.Resampling.BILINEAR) for plane in np.moveaxis(sums, -1, 0)])
    coarse *= 2 / np.maximum(1, 2 * coarse[..., -1:])  # Half a cell of known pixels is enough to trust it.
    planes = np.moveaxis(_spread(coarse, plain), -1, 0)
    rest = np.dstack([_resized(plane, (width, height), Image.Resampling.BILINEAR) for plane in planes])
    return np.asarray(sums[..., :-1] + (1 - weight) * rest)


def _resized(plane: Array, size: tuple[int, int], how: Image.Resampling, part: Box | None = None) -> Array:
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize(size, how, part))
