"""Inverting glyphs of any size, with no dictionary."""

from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import choice
from lbpcore._runtime import Progress, execution
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.glyphs import glyph_array, glyph_batch
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.descriptors.pixels import image_array

if TYPE_CHECKING:
    from lbpcore.storage.files import FilePath

Method: TypeAlias = Literal["direct", "neural"]


def invert(
    codes: ArrayLike,
    pattern: Pattern | None = None,
    border: Border = "edge",
    method: Method = "direct",
    *,
    model: "FilePath | None" = None,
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
    method : {"direct", "neural"}
        "direct" finds an image with these codes, for any picture and pattern. "neural" is a small network that was
        trained on faces, and comes closer on them. It reads the eight adjacent pixels' bits of a square pattern, and
        needs the `[face]` extra.
    model : path, optional
        For "neural": a file from `lbpcore train inverter`, in place of the bundled one.

    Examples
    --------
    >>> from lbpcore import lbp
    >>> codes = lbp(np.random.default_rng(0).integers(0, 256, (20, 30)))
    >>> np.array_equal(lbp(invert(codes)), codes)
    True
    """
    pattern = pattern_or_standard(pattern)
    rule = choice("border", border, _core.Border)
    glyphs = glyph_array("codes", image_array("codes", codes, channel_axis), pattern)
    if method == "neural":
        from lbpcore.inversion.neural.inverter import invert_neural

        images = invert_neural(glyph_batch(glyphs), pattern, border, model, n_threads, progress)
    elif method != "direct":
        raise ValueError(f"method={method!r} must be one of 'direct', 'neural'")
    elif model is not None:
        raise ValueError("model is for method='neural'")
    else:
        images = _core.invert(glyph_batch(glyphs), pattern._native, rule, execution(n_threads, progress, "Inverting"))
    images = images.reshape(glyphs.shape[:-2] + images.shape[-2:])
    return images if channel_axis is None else np.moveaxis(images, 0, channel_axis)
