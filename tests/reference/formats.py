"""Writers of each photo format that lose nothing, by other code than the reader's where there is any."""

import io
from collections.abc import Callable
from typing import NamedTuple

import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import Image


class Writer(NamedTuple):
    write: Callable
    channels: tuple = (1, 2, 3, 4)
    deep: bool = True


def pillow_file(pixels, kind, **options):
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def tiff_file(pixels, **options):
    channels = np.atleast_3d(pixels).shape[2]
    usual = {"photometric": "rgb" if channels > 2 else "minisblack", "planarconfig": "contig" if channels > 1 else None}
    if channels % 2 == 0 and options.get("photometric") != "separated":
        usual["extrasamples"] = ["unassalpha"]
    tifffile.imwrite(file := io.BytesIO(), pixels, **usual | options)
    return file.getvalue()


def heic_file(pixels, **options):
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[np.atleast_3d(pixels).shape[2]] + ";16" * (pixels.itemsize == 2)
    heif = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    heif.save(file := io.BytesIO(), quality=-1, chroma=444, matrix_coefficients=0, **options)
    return file.getvalue()


def netpbm_file(pixels, highest=None):
    (height, width, channels), highest = np.atleast_3d(pixels).shape, highest or np.iinfo(pixels.dtype).max
    header = f"P{5 + channels // 3}\n# A comment\n\n # and 1 more\n{width} {height}\n{highest}\n"
    if channels % 2 == 0:
        kind = "RGB_ALPHA" if channels == 4 else "GRAYSCALE_ALPHA"
        header = f"P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {channels}\nMAXVAL {highest}\nTUPLTYPE {kind}\nENDHDR\n"
    return header.encode() + pixels.astype(pixels.dtype.newbyteorder(">")).tobytes()


def jpeg2000_file(pixels, **options):
    colour = "SRGB" if np.atleast_3d(pixels).shape[2] > 2 else "GRAY"
    return bytes(
        imagecodecs.jpeg2k_encode(pixels, level=0, reversible=True, planar=False, colorspace=colour, **options)
    )


WRITERS = {
    "png": Writer(lambda pixels: bytes(imagecodecs.png_encode(pixels))),
    "tif": Writer(tiff_file),
    "lzw.tif": Writer(lambda pixels: tiff_file(pixels, compression="lzw", predictor=True, byteorder=">")),
    "tiled.tif": Writer(lambda pixels: tiff_file(pixels, compression="zstd", tile=(16, 16), bigtiff=True)),
    "jp2": Writer(lambda pixels: jpeg2000_file(pixels, codecformat="jp2")),
    "j2k": Writer(lambda pixels: jpeg2000_file(pixels, codecformat="j2k")),
    "jxl": Writer(lambda pixels: bytes(imagecodecs.jpegxl_encode(pixels, lossless=True, effort=1))),
    "pnm": Writer(netpbm_file),
    "avif": Writer(lambda pixels: bytes(imagecodecs.avif_encode(pixels, level=100, speed=10)), (3, 4), deep=False),
    "heic": Writer(heic_file, (3,), deep=False),
    "webp": Writer(lambda pixels: pillow_file(pixels, "WEBP", lossless=True, exact=True), (3, 4), deep=False),
    "bmp": Writer(lambda pixels: pillow_file(pixels, "BMP"), (1, 3), deep=False),
}
