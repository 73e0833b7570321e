"""Writing pictures as PNG files that the reader opens again, and as JPEG files to share."""

import zlib
from io import BytesIO

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.images.colour import MAX_PROFILE_BYTES, profile_space
from lbpcore.images.formats import JPEG_SIGNATURE
from lbpcore.images.picture import Picture
from lbpcore.images.png_chunks import AFTER_HEADER, chunk
from lbpcore.storage.files import FilePath, atomic_write

MAX_SIDE = 1_000_000
"""libpng neither writes nor reads a longer side."""

_JPEG_QUALITY = 90
_MAX_JPEG_SIDE, _MAX_JPEG_PROFILE = 65_500, 255 * 65_519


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
    chunks, profile = dict(picture.space.chunks), _fitting_profile(picture)
    if profile:
        chunks[b"iCCP"] = b"ICC Profile\0\0" + zlib.compress(profile)
        chunks.pop(b"sRGB", None)  # The two must not stand together.
    added = (_signature(software) if software else b"", *(chunk(*each) for each in chunks.items()))
    return b"".join([png[:AFTER_HEADER], *added, memoryview(png)[AFTER_HEADER:]])


def encode_jpeg(picture: Picture, software: str) -> bytes:
    """In 8 bits, on white where it is transparent, and with its colour profile. `software` is as in `encode_png`."""
    if max(picture.pixels.shape) > _MAX_JPEG_SIDE:
        raise ValueError(
            f"it has a side of {max(picture.pixels.shape):,} pixels, and JPEG's limit is {_MAX_JPEG_SIDE:,}"
        )
    levels = picture.array if picture.white == 255 else (picture.array >> 8).astype(np.uint8)
    image = Image.fromarray(np.ascontiguousarray(levels))
    if image.mode in ("LA", "RGBA"):
        image = Image.composite(
            image.convert(mode := image.mode[:-1]), Image.new(mode, image.size, "white"), image.getchannel("A")
        )
    profile = _fitting_profile(picture) if len(picture.space.profile or b"") <= _MAX_JPEG_PROFILE else None
    image.save(file := BytesIO(), "JPEG", quality=_JPEG_QUALITY, icc_profile=profile, comment=software)
    return file.getvalue()


def _fitting_profile(picture: Picture) -> bytes | None:
    profile = picture.space.profile
    return profile if profile_space(profile) == (b"GRAY" if picture.colours == 1 else b"RGB ") else None


def written_by(software: str, start: bytes) -> bool:
    """Whether a file that starts with these bytes came from `encode_png` or `encode_jpeg` with this `software`."""
    comment = b"\xff\xfe" + (len(software) + 2).to_bytes(2) + software.encode()
    return start.startswith(_signature(software), AFTER_HEADER) or (
        start.startswith(JPEG_SIGNATURE) and comment in start
    )


def _signature(software: str) -> bytes:
    return chunk(b"tEXt", b"Software\0" + software.encode())


def write_png(path: FilePath, picture: Picture | Array | Image.Image) -> None:
    png = encode_png(picture)
    with atomic_write(path) as file:
        file.write(png)
