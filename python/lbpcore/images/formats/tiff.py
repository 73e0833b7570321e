"""TIFF, through tifffile."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
import tifffile
from PIL import ExifTags
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from lbpcore._arguments import Array
from lbpcore.images.colour import ColourSpace, full_range, rgb_from_cmyk, rgb_from_lab, straight_alpha
from lbpcore.images.formats.pillow import from_image, open_with
from lbpcore.images.formats.stored import RAW_FILE, SeveralPicturesError, Stored, check_size

_COLOUR_SAMPLES = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.ICCLAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_PAGES_EXAMINED = 64  # More than any picture has thumbnails, masks and levels of a pyramid.
_MAX_SAMPLES = 8


def decode(data: bytes) -> Stored:
    with tifffile.TiffFile(BytesIO(data)) as file:
        pages = list(islice(_pages(file), _PAGES_EXAMINED))
        page = _main_page(file, pages)
        check_size(page.imagewidth, page.imagelength)
        count = _colour_samples(page)
        if any(start + size > len(data) for start, size in zip(page.dataoffsets, page.databytecounts, strict=False)):
            raise ValueError("the file is cut short")
        if page.compression == COMPRESSION.OJPEG or (page.photometric == PHOTOMETRIC.YCBCR and not _is_jpeg(page)):
            return from_image(open_with("Tiff", data))  # Only libtiff turns these into RGB.
        samples = _samples(page)
        pixels = _colours(page, samples, count)
        converted = page.photometric in (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
        space = ColourSpace(None if converted else page.iccprofile)
        orientation = page.tags.valueof(ExifTags.Base.Orientation)
    extra = samples.shape[2] - count
    # Writers that omit the tag mean alpha by a fourth sample.
    alpha = (*page.extrasamples, EXTRASAMPLE.UNASSALPHA)[0] if extra else EXTRASAMPLE.UNSPECIFIED
    if has_alpha := alpha != EXTRASAMPLE.UNSPECIFIED:
        opacity = full_range(samples[..., count], _highest(page))
        if pixels.itemsize > opacity.itemsize:  # A palette's colours can have more bits than its indices.
            opacity = opacity * np.uint16(257)
        pixels = np.dstack([pixels, opacity])
        pixels = straight_alpha(pixels) if alpha == EXTRASAMPLE.ASSOCALPHA else pixels
    has_more = extra > has_alpha or any(each.is_mask for each in pages)
    loss = "has channels or a mask beyond its colour and alpha, which a PNG file cannot hold" if has_more else None
    return Stored(pixels, orientation, space, loss)


def _pages(file: tifffile.TiffFile) -> Iterator[Any]:
    for page in file.pages:
        yield page
        yield from page.pages or ()


def _main_page(file: tifffile.TiffFile, pages: list[Any]) -> Any:
    """The one page that is neither a thumbnail nor a mask."""
    raw = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
    if any(page.photometric in raw or "DNGVersion" in page.tags for page in pages):
        raise ValueError(f"it is {RAW_FILE}")
    if not pages:
        raise ValueError("it holds no picture")
    full = [page for page in pages if not (page.is_reduced or page.is_mask)] or [max(pages, key=lambda page: page.size)]
    if len(full) > 1 or full[0].imagedepth > 1 or (file.imagej_metadata or {}).get("images", 1) > 1:
        raise SeveralPicturesError
    return full[0]


def _colour_samples(page: Any) -> int:
    """How many of a pixel's samples hold its colour."""
    count = _COLOUR_SAMPLES.get(page.photometric)
    if count is None:
        raise ValueError(f"its colours are stored as {getattr(page.photometric, 'name', page.photometric)}")
    if page.dtype is None or page.dtype.kind not in "buif":
        raise ValueError("its samples are not real numbers of a known type")
    has_bands = count == 1 and (page.samplesperpixel > 2 or page.extrasamples == (EXTRASAMPLE.UNSPECIFIED,))
    if has_bands or not count <= page.samplesperpixel <= _MAX_SAMPLES:
        raise ValueError(f"its {page.samplesperpixel} channels are not grey or colour with alpha")
    return count


def _is_jpeg(page: Any) -> bool:
    return page.compression in (COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)


def _highest(page: Any) -> int:
    """Of a sample. tifffile scales packed pixels, such as RGB565, to 8 bits itself."""
    return 255 if isinstance(page.bitspersample, tuple) else int(2**page.bitspersample - 1)


def _samples(page: Any) -> Array:
    """Of shape (height, width, samples)."""
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    return np.asarray(np.moveaxis(planes[..., 0], 0, -1) if len(planes) > 1 else planes[0])


def _colours(page: Any, samples: Array, count: int) -> Array:
    """Grey or RGB, with black at the low end."""
    if page.photometric == PHOTOMETRIC.PALETTE:
        return np.asarray(_palette(page.colormap.T)[samples[..., 0].astype(np.uint16)])
    levels = full_range(samples[..., :count], _highest(page))
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        return np.asarray(np.nanmax(levels) - levels if levels.dtype.kind == "f" else ~levels)
    if page.photometric == PHOTOMETRIC.SEPARATED:
        return rgb_from_cmyk(levels, page.iccprofile)
    if page.photometric in (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB):
        return rgb_from_lab(_lab(levels, signed=page.photometric == PHOTOMETRIC.CIELAB), levels.dtype)
    return levels


def _palette(colours: Array) -> Array:
    """TIFF gives each colour 16 bits, and most writers fill them from 8."""
    high, low = np.divmod(colours, 256)
    return np.asarray(high.astype(np.uint8) if np.all((low == 0) | (low == high)) else colours)


def _lab(levels: Array, signed: bool) -> Array:
    """Lightness from 0 to 100, and a and b from -128 to 127."""
    if levels.dtype.kind == "f":
        return levels.astype(np.float32)
    step = 256 ** (levels.itemsize - 1)
    lightness = levels[..., 0] * np.float32(100 / (256 * step - 1))
    chroma = levels[..., 1:].astype(f"i{levels.itemsize}") / step if signed else levels[..., 1:] / step - 128
    return np.dstack([lightness, chroma]).astype(np.float32)
