"""Reads volumes, and the masks and label images that go with volumes and photos."""

from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._errors import describe
from lbpcore._extras import import_extra
from lbpcore._runtime import require_memory
from lbpcore.images.formats import JPEG_SIGNATURE
from lbpcore.images.reading import file_contents, read_picture
from lbpcore.storage.array_file import map_array
from lbpcore.storage.files import check_regular

ARRAY_SUFFIXES = (".npy", ".nii", ".nii.gz")
_TIFF_SUFFIXES = (".tif", ".tiff", ".btf")


class Volume(NamedTuple):
    voxels: Array
    """Of shape (depth, height, width)."""
    spacing: tuple[float, ...] | None = None
    """(dz, dy, dx), if the file states it."""


def holds_array(path: Path) -> bool:
    return path.name.lower().endswith(ARRAY_SUFFIXES)


def read_volume(path: Path) -> Volume:
    """From a TIFF file of several pages, an .npy file or a NIfTI file."""
    if not (holds_array(path) or path.suffix.lower() in _TIFF_SUFFIXES):
        raise ValueError(f"{path} is no volume, which would be a TIFF file of several pages, .npy, .nii or .nii.gz")
    volume = _read_array(path)
    if volume.voxels.ndim != 3:
        raise ValueError(f"{path} holds an array of shape {volume.voxels.shape}, not one grey volume")
    return volume


def read_numbers(path: Path) -> Array:
    """A mask or a label image. A palette gives its indices, and not its colours."""
    if holds_array(path):
        return _read_array(path).voxels
    picture = read_picture(data := file_contents(path), str(path))
    if data.startswith((b"\x89PNG", b"GIF8", b"BM")):
        with Image.open(BytesIO(data)) as image:
            if image.mode in ("P", "1"):
                return np.asarray(image).astype(np.uint8)
    if data.startswith(JPEG_SIGNATURE):
        raise ValueError(f"{path} is a JPEG file, which does not keep a mask or labels exactly; use PNG")
    if not (picture.pixels[..., : picture.colours] == picture.pixels[..., :1]).all():
        raise ValueError(f"{path} is in colour, so it does not number its regions; use grey levels or a palette")
    return picture.pixels[..., 0]


def _read_array(path: Path) -> Volume:
    check_regular(path)
    if path.suffix.lower() == ".npy":
        volume = Volume(map_array(path))
    else:
        try:
            volume = _read_tiff(path) if path.suffix.lower() in _TIFF_SUFFIXES else _read_nifti(path)
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # Both libraries raise errors of every type for a damaged file.
            raise ValueError(f"{path} cannot be read: {describe(error).removeprefix('unexpected ')}") from error
    if volume.voxels.dtype.kind not in "buif":
        raise ValueError(f"{path} holds {volume.voxels.dtype}, not real numbers")
    return volume


def _read_tiff(path: Path) -> Volume:
    import tifffile

    with tifffile.TiffFile(path) as file:
        parts, page = file.series, file.pages.first
        require_memory(2 * sum(part.nbytes for part in parts), f"reading {path}")
        if "C" in parts[0].axes or (page.samplesperpixel > 1 and not file.is_shaped):
            raise ValueError("it has colours or channels, and a volume must be grey")
        if len(parts) > 1 and {part.shape for part in parts} != {page.shape}:
            raise ValueError("its pages differ in size or type")
        voxels = parts[0].asarray(maxworkers=1) if len(parts) == 1 else np.array([part.asarray() for part in parts])
        depth, (across, down) = (file.imagej_metadata or {}).get("spacing"), page.resolution
        return Volume(voxels, (abs(depth), 1 / down, 1 / across) if depth else None)


def _read_nifti(path: Path) -> Volume:
    """In the axes nearest to superior, anterior and right, however the scanner stored it."""
    nibabel = import_extra("nibabel", "nifti", "Reading NIfTI")
    image = nibabel.load(path)
    require_memory(16 * float(np.prod(image.shape, dtype=float)), f"reading {path}")
    image = nibabel.squeeze_image(image)
    if len(image.shape) != 3:
        return Volume(np.asarray(image.dataobj).T)
    image = nibabel.as_closest_canonical(image)
    return Volume(np.asarray(image.dataobj).T, tuple(map(float, image.header.get_zooms()[::-1])))
