"""HEIC, through pi-heif, which turns the picture upright itself."""

import sys
from importlib import import_module

import numpy as np

from lbpcore._extras import import_extra
from lbpcore.images.colour import ColourSpace, full_range, straight_alpha
from lbpcore.images.formats.stored import SeveralPicturesError, Stored, check_size


def decode(data: bytes) -> Stored:
    # pi-heif has no wheel for later Pythons. pillow-heif is the same code, but its wheels hold a GPL encoder.
    heif = import_module("pi_heif") if sys.version_info < (3, 15) else import_extra("pillow_heif", "heic", "HEIC")
    file = heif.open_heif(data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    if len(file) > 1:  # Thumbnails, depth maps and gain maps are not counted.
        raise SeveralPicturesError
    check_size(*file.size)
    # It must be a copy, since the decoded pixels are freed with `file` even while an array views them.
    pixels = full_range(np.array(file), 2 ** file.info["bit_depth"] - 1)
    space = ColourSpace(file.info.get("icc_profile"))
    if points := file.info.get("nclx_profile"):
        space = ColourSpace.from_code_points(points["color_primaries"], points["transfer_characteristics"])
    return Stored(straight_alpha(pixels) if file.premultiplied_alpha else pixels, space=space)
