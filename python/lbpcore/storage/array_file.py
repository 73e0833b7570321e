"""NumPy's .npy files."""

import tokenize
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore.storage.files import check_regular


def map_array(path: Path) -> Array:
    check_regular(path)
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, SyntaxError, tokenize.TokenError) as error:
        raise ValueError(f"{path} is damaged, or is not a NumPy array") from error
