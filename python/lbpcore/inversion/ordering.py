"""The ordering of a glyph's bits, read from the glyph itself."""

from numpy.typing import ArrayLike

from lbpcore import _core
from lbpcore._arguments import real_array
from lbpcore._runtime import execution
from lbpcore.descriptors.glyphs import glyph_array, glyph_batch, smallest_square
from lbpcore.descriptors.pattern import Pattern


def recover_pattern(codes: ArrayLike, *, n_threads: int | None = None) -> Pattern:
    """The square pattern, with its ordering, that made a glyph, or all the glyphs of a batch.

    No two pixels are each below the other, and only the true ordering respects that everywhere. So the answer is
    certain: a glyph that several orderings fit, as a flat one does, or that none fits, is a ValueError.

    Examples
    --------
    >>> from lbpcore import lbp
    >>> key = Pattern.square(1, (3, 1, 0, 2, 7, 6, 5, 4))
    >>> recover_pattern(lbp(np.random.default_rng(0).random((16, 16)), key)) == key
    True
    """
    array = real_array("codes", codes)
    glyphs = glyph_array("codes", array, smallest_square(array))
    return Pattern(_core.recover_pattern(glyph_batch(glyphs), execution(n_threads)))
