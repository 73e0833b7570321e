"""What the photo reader gives."""

from dataclasses import dataclass, field

import numpy as np

from lbpcore._arguments import Array
from lbpcore.images.colour import ColourSpace


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright photo at its full depth, with nothing else of its file but the colour space."""

    pixels: Array
    """Of shape (height, width, channels): grey or RGB, and then any alpha. They may be the caller's own array."""
    space: ColourSpace = field(default_factory=ColourSpace)
    loss: str | None = None
    """What a new file made from this picture would lose of its source, in words that follow the source's name."""

    @property
    def colours(self) -> int:
        return 1 if self.pixels.shape[2] < 3 else 3

    @property
    def white(self) -> int:
        """For integer pixels."""
        return int(np.iinfo(self.pixels.dtype).max)

    @property
    def array(self) -> Array:
        """The pixels as users have them: grey has two axes."""
        return self.pixels[..., 0] if self.pixels.shape[2] == 1 else self.pixels
