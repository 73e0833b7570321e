"""The neural inverter's input."""

import numpy as np
from numpy.typing import NDArray

from lbpcore._arguments import Array
from lbpcore.descriptors.pattern import Pattern

ADJACENT = Pattern.square().offsets


def signed_planes(codes: Array, pattern: Pattern) -> NDArray[np.float32]:
    """Shape (count, 8, height, width): for each adjacent pixel in the standard order, 1 if it is >= the centre, or -1.

    It is 0 where that pixel lies outside the codes, so that the border's rule does not matter.
    """
    planes = np.empty((len(codes), 8, *codes.shape[1:]), np.float32)
    offsets = pattern.offsets[::-1]
    for plane, (dy, dx) in zip(planes.swapaxes(0, 1), ADJACENT, strict=True):
        np.subtract((codes >> offsets.index((dy, dx)) & 1) << 1, 1, out=plane, dtype=np.float32, casting="unsafe")
        if dy:
            plane[:, 0 if dy < 0 else -1] = 0
        if dx:
            plane[:, :, 0 if dx < 0 else -1] = 0
    return planes


def mirrored(planes: NDArray[np.float32]) -> NDArray[np.float32]:
    """The planes of the mirror images."""
    return np.ascontiguousarray(planes[:, [ADJACENT.index((dy, -dx)) for dy, dx in ADJACENT], :, ::-1])
