"""A gallery's file."""

from typing import NamedTuple

import numpy as np

from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import Entry, check_layout, damage_named
from lbpcore.storage.model_file import Contents, write_model_file
from lbpcore.storage.model_state import restore, state_of
from lbpcore.verification.enrolments import Enrolments, Removals
from lbpcore.verification.face_verifier import FaceVerifier

_KIND = "Gallery"
_LATEST_TIME = 2**62  # In the year 2116.


class StoredGallery(NamedTuple):
    verifier: FaceVerifier
    far: float
    rows: Enrolments
    removals: Removals


def write_gallery(path: FilePath, gallery: StoredGallery, key: bytes | None) -> None:
    """The model goes in too, so that the file works whatever later releases bundle."""
    verifier, far, rows, removals = gallery
    values, arrays = state_of(verifier)
    arrays |= {"templates": rows.templates, "ids": rows.ids, "times": rows.times}
    arrays |= {"removed_ids": removals.ids, "removed_times": removals.times}
    write_model_file(
        path, _KIND, {"far": far, "names": rows.names.tolist(), "verifier": values}, arrays, private=True, key=key
    )


def read_gallery(path: FilePath, contents: Contents, verifier: FaceVerifier | None) -> StoredGallery:
    """With the file's own model, unless `verifier` is given, which must make the same templates."""
    kind, values, arrays = contents
    if kind != _KIND:
        raise ValueError(f"{path} holds a {kind}, not a gallery")
    with damage_named(path):
        names, templates, ids = values["names"], arrays.pop("templates"), arrays.pop("ids")
        if "times" in arrays:
            times, removals = arrays.pop("times"), Removals(arrays.pop("removed_ids"), arrays.pop("removed_times"))
        else:  # Format 1 has no times and no removals.
            times, removals = np.zeros(len(ids), np.int64), Removals.none()
        own = restore(FaceVerifier, values["verifier"], arrays)
        check_layout({"far": Entry()}, values, {})
        own.threshold_at_far(values["far"])
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise ValueError("its names are not a list of text")
        wanted = "float32", (len(names), len(own.projection_.offsets)), (len(names),)
        if (templates.dtype.name, templates.shape, ids.shape) != wanted:
            raise ValueError("its templates do not fit its names and its model")
        for some_ids, their_times in ((ids, times), (removals.ids, removals.times)):
            found = some_ids.dtype.name, some_ids.ndim, their_times.dtype.name, their_times.shape
            in_range = np.all((their_times >= 0) & (their_times <= _LATEST_TIME))
            if found != ("uint64", 1, "int64", some_ids.shape) or not in_range:
                raise ValueError("its ids and times do not fit each other")
    if verifier is not None and verifier.fingerprint() != own.fingerprint():
        raise ValueError(f"{path} was made with another model, whose templates mean nothing to this one")
    rows = Enrolments(np.array(names, dtype=object), templates, ids, times)
    return StoredGallery(verifier or own, values["far"], rows, removals)
