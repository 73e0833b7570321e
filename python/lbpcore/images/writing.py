"""Writing pictures as PNG files that the reader opens again."""

import zlib

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.images.colour import MAX_PROFILE_BYTES, profile_space
from lbpcore.images.picture import Picture
from lbpcore.images.png_chunks import AFTER_HEADER, chunk
from lbpcore.storage.files import FilePath, atomic_write

MAX_SIDE = 1_000_000
"""libpng neither writes nor reads a longer side."""


def check_fits_png(name: str, picture: Picture) -> None:
    """Fails unless a PNG file can hold the picture exactly."""
    pixels = picture.pixels
    if pixels.dtype not in (np.uint8, np.uint16):
        raise ValueError(f"{name} has {pixels.dtype} pixels, and a PNG file holds only uint8 and uint16 exactly")
    if max(pixels.shape) > MAX_SIDE:
        raise ValueError(f"{name} has a side of {max(pixels.shape):,} pixels, and the limit is {MAX_SIDE:,}")
    if len(picture.space.profile or b"") > MAX_PROFILE_BYTES:
        raise ValueError(f"{name} has a colour profile larger than the limit of {MAX_PROFILE_BYTES:,} bytes")


def encode_png(picture: Picture | Array | Image.Image, software: str | None = None) -> bytes:
    """A PNG file's contents. `software` names what wrote it, for `written_by`."""
    import imagecodecs

    if not isinstance(picture, Picture):
        picture = Picture(np.atleast_3d(np.asarray(picture)))
    check_fits_png("the result", picture)
    # Photos have few repeated strings, so run-length coding packs them as well as a search, in under half the time.
    settings = imagecodecs.PNG
    png = imagecodecs.png_encode(
        np.ascontiguousarray(picture.array), level=1, filter=settings.FILTER.PAETH, strategy=settings.STRATEGY.RLE
    )
    chunks, profile = dict(picture.space.chunks), picture.space.profile
    if profile and profile_space(profile) == (b"GRAY" if picture.colours == 1 else b"RGB "):
        chunks[b"iCCP"] = b"ICC Profile\0\0" + zlib.compress(profile)
        chunks.pop(b"sRGB", None)  # The two must not stand together.
    added = (_signature(software) if software else b"", *(chunk(*each) for each in chunks.items()))
    return b"".join([png[:AFTER_HEADER], *added, memoryview(png)[AFTER_HEADER:]])


def written_by(software: str, start: bytes) -> bool:
    """Whether a file that starts with these bytes came from `encode_png` with this `software`."""
    return start.startswith(_signature(software), AFTER_HEADER)


def _signature(software: str) -> bytes:
    return chunk(b"tEXt", b"Software\0" + software.encode())


def write_png(path: FilePath, picture: Picture | Array | Image.Image) -> None:
    png = encode_png(picture)
    with atomic_write(path) as file:
        file.write(png)
