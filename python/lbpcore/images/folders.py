"""Finds the photos in folders, and accounts for every other file there."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lbpcore.images.formats import PHOTO_SUFFIXES, SIGNATURE_BYTES, is_other_picture, looks_like_photo, refusal


@dataclass
class Listing:
    photos: list[Path] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """A sentence for each video, raw file, pipe or closed folder, whose pictures a user may expect to be done."""
    hidden: list[Path] = field(default_factory=list)
    """Photos and folders whose names start with a dot."""
    others: int = 0
    """The number of files that hold no picture."""


def list_photos(folder: Path, also: Collection[str] = (), leave_out: Collection[Path] = ()) -> Listing:
    """Everything below `folder`, in order. A photo is known by its suffix, one of `also`, or its first bytes.

    Links are followed, and the folders in `leave_out` are not entered.
    """
    listing, visited = Listing(), {path.resolve() for path in leave_out} - {folder.resolve()}

    def refuse(error: OSError) -> None:
        if error.filename == os.fspath(folder):
            raise error
        listing.refused.append(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        listing.hidden += sorted(Path(parent, name) for name in folders if name.startswith("."))
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            _sort_file(Path(parent, name), also, listing)
    listing.photos.sort()
    return listing


def start_of(path: Path, size: int = SIGNATURE_BYTES) -> bytes:
    """A regular file's first bytes, or none if they cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""


def _sort_file(path: Path, also: Collection[str], listing: Listing) -> None:
    suffix = path.suffix.lower()
    if path.name.startswith("."):
        if looks_like_photo(start := start_of(path)) or refusal("", start):
            listing.hidden.append(path)
        else:
            listing.others += 1
    elif suffix in PHOTO_SUFFIXES or path.name.lower().endswith(tuple(also)):
        listing.photos.append(path)
    elif path.exists() and not path.is_file():
        listing.refused.append(f"{path} is not a regular file")
    elif reason := refusal(suffix, start := start_of(path)):
        listing.refused.append(f"{path} {reason}")
    elif looks_like_photo(start):
        listing.photos.append(path)
    elif is_other_picture(suffix):
        listing.refused.append(f"{path} is in a format that folders are not searched for; convert it to PNG or TIFF")
    else:
        listing.others += 1
