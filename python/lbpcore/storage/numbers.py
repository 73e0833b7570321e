"""Histograms as text."""

import numpy as np

from lbpcore._arguments import Array


def as_words(values: Array) -> list[str]:
    """The shortest text that gives each back. Histograms repeat a few values, so each is converted once."""
    distinct, places = np.unique(values, return_inverse=True)
    words: list[str] = np.array([str(value) for value in distinct], dtype=object)[places].tolist()
    return words
