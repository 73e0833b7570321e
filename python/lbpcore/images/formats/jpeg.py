"""JPEG, through Pillow. Of an MPO file this reads the first picture, as the rest are previews and depth maps."""

import numpy as np

from lbpcore.images.formats.pillow import from_image, open_with
from lbpcore.images.formats.stored import Stored

_END_MARKER = b"\xff\xd9"


def decode(data: bytes) -> Stored:
    try:
        return from_image(open_with("Jpeg", data))
    except OSError as error:
        # Some cameras leave out the end marker. If nothing else is missing, no bytes before a new one affect a pixel.
        body = data.removesuffix(_END_MARKER[:1])
        first, second = (from_image(open_with("Jpeg", body + fill * 8 + _END_MARKER)) for fill in (b"\0", b"\xb5"))
        if not np.array_equal(first.upright(), second.upright()):
            raise ValueError("the file is cut short") from error
        return first
