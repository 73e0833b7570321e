"""`invert`, for glyphs of any size and any inverter."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import choice
from lbpcore._runtime import Progress
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.glyphs import glyph_array, glyph_batch
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.descriptors.pixels import image_array
from lbpcore.inversion.inverter import Method, Model, load_inverter


def invert(
    codes: ArrayLike,
    pattern: Pattern | None = None,
    border: Border = "edge",
    method: Method | None = None,
    *,
    model: "Model | None" = None,
    channel_axis: int | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> NDArray[np.uint8]:
    """Turn LBP codes back into images. Their brightness and contrast are guesses, as codes keep neither.

    Parameters
    ----------
    codes : array of shape (..., height, width)
    pattern, border, channel_axis
        As they were in `lbp`. The pattern must be raw. A wrong ordering gives a wrong image, as in the paper;
        `recover_pattern` finds the right one. Under "valid", the result has the pixels around the codes too.
    method : {"direct", "neural"}, optional
        "direct", the default, finds an image with these codes, for any picture and pattern. "neural" is a small network
        that was trained on faces, and comes closer on them. It reads the eight adjacent pixels' bits of a square
        pattern, and needs the `[face]` extra.
    model : path or CoupledDictionary, optional
        An inverter of your own: a file from `lbpcore train inverter` or `train dictionary`, or a fitted dictionary.
        With a dictionary, `pattern` is the dictionary's by default.

    Examples
    --------
    >>> from lbpcore import lbp
    >>> codes = lbp(np.random.default_rng(0).integers(0, 256, (20, 30)))
    >>> np.array_equal(lbp(invert(codes)), codes)
    True
    """
    choice("border", border, _core.Border)
    inverter = load_inverter(method, model, n_threads=n_threads, progress=progress)
    pattern = pattern_or_standard(inverter.pattern if pattern is None else pattern)
    glyphs = glyph_array("codes", image_array("codes", codes, channel_axis), pattern)
    images = inverter.invert(glyph_batch(glyphs), pattern, border)
    images = images.reshape(glyphs.shape[:-2] + images.shape[-2:])
    return images if channel_axis is None else np.moveaxis(images, 0, channel_axis)
