"""A gallery's rows, and its file."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from lbpcore._arguments import Array
from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import check_layout, damage_named
from lbpcore.storage.model_file import Contents, write_model_file
from lbpcore.storage.model_state import restore, state_of
from lbpcore.verification.face_verifier import FaceVerifier

_KIND = "Gallery"


@dataclass(frozen=True, eq=False)
class Enrolments:
    """A row for each enrolled photo."""

    names: Array
    templates: Array
    ids: Array
    """A hash of each name and template, by which writers recognise each other's rows."""

    @classmethod
    def of(cls, names: list[str], templates: Array) -> Self:
        rows = zip(names, templates.astype("<f4"), strict=True)
        ids = b"".join(hashlib.sha256(row.tobytes() + json.dumps(name).encode()).digest()[:8] for name, row in rows)
        return cls(np.array(names, dtype=object), templates, np.frombuffer(ids, "<u8"))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """A row that is repeated counts once."""
        whole = cls(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("names", "templates", "ids"))
        )
        firsts = np.unique(whole.ids, return_index=True)[1]
        return whole if len(firsts) == len(whole.ids) else whole.where(np.sort(firsts))

    def where(self, which: Array) -> Self:
        return type(self)(self.names[which], self.templates[which], self.ids[which])

    def named(self, names: set[str]) -> Array:
        return np.array([name in names for name in self.names], bool)


def write_gallery(path: FilePath, verifier: FaceVerifier, far: float, rows: Enrolments) -> None:
    """The model goes in too, so that the file works whatever later releases bundle."""
    values, arrays = state_of(verifier)
    contents = {"far": far, "names": rows.names.tolist(), "verifier": values}
    write_model_file(path, _KIND, contents, arrays | {"templates": rows.templates, "ids": rows.ids})


def read_gallery(
    path: FilePath, contents: Contents, verifier: FaceVerifier | None
) -> tuple[FaceVerifier, float, Enrolments]:
    """With the file's own model, unless `verifier` is given, which must make the same templates."""
    kind, values, arrays = contents
    if kind != _KIND:
        raise ValueError(f"{path} holds a {kind}, not a gallery")
    with damage_named(path):
        names, templates, ids = values["names"], arrays.pop("templates"), arrays.pop("ids")
        own = restore(FaceVerifier, values["verifier"], arrays)
        check_layout({"far": "f"}, values, {})
        own.threshold_at_far(values["far"])
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise ValueError("its names are not a list of text")
        wanted = "float32", (len(names), len(own.projection_.offsets)), "uint64", (len(names),)
        if (templates.dtype.name, templates.shape, ids.dtype.name, ids.shape) != wanted:
            raise ValueError("its templates do not fit its names and its model")
    rows = Enrolments(np.array(names, dtype=object), templates, ids)
    if verifier is not None and verifier.fingerprint() != own.fingerprint():
        raise ValueError(f"{path} was made with another model, whose templates mean nothing to this one")
    return verifier or own, values["far"], rows
