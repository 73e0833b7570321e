"""Known people, and the search for who is in a photo."""

import copy
import threading
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike

from lbpcore._arguments import Array, real_array
from lbpcore.distances import nearest_neighbors
from lbpcore.faces import Detector, align
from lbpcore.faces.photos import Photo
from lbpcore.storage.files import FilePath
from lbpcore.storage.model_file import Contents, read_model_file
from lbpcore.verification.enrolments import Enrolments, read_gallery, write_gallery
from lbpcore.verification.face_verifier import FaceVerifier

_MAX_NAME = 256


class Match(NamedTuple):
    name: str
    score: float


class Gallery:
    """People's templates, and no photo. Several threads may use it at once.

    Parameters
    ----------
    verifier : FaceVerifier, optional
        The bundled one by default. The gallery keeps it as it is now, whatever is done to it later.
    far : float
        The share of strangers' photos that may be given a name. The threshold rises with the gallery to keep to it.
    """

    def __init__(self, verifier: FaceVerifier | None = None, far: float = 0.05) -> None:
        if not isinstance(verifier, FaceVerifier | None):
            raise TypeError(f"verifier must be a FaceVerifier, not {type(verifier).__name__}")
        self._verifier = copy.copy(verifier) if verifier else FaceVerifier.pretrained()
        self._verifier.threshold_at_far(far)
        self.far = float(far)
        self._lock = threading.RLock()
        self._parts = [Enrolments.of([], np.empty((0, len(self._verifier.projection_.offsets)), np.float32))]
        self._removed: list[str] = []
        # For each file, the rows that it had and the number of removals so far, when it was last read or written.
        self._seen: dict[Path, tuple[Array, int]] = {}

    @classmethod
    def load(cls, path: FilePath, verifier: FaceVerifier | None = None) -> Self:
        """The file has its model in it. A `verifier` must be that model, though it may have been calibrated anew."""
        return cls._of_file(path, read_model_file(path), verifier)

    @classmethod
    def _of_file(cls, path: FilePath, contents: Contents, verifier: FaceVerifier | None) -> Self:
        model, far, rows = read_gallery(path, contents, verifier)
        gallery = cls(model, far)
        gallery._parts, gallery._seen = [rows], {Path(path).resolve(): (rows.ids, 0)}
        return gallery

    def save(self, path: FilePath) -> None:
        """Merge this gallery's changes into the file, and take in what others have added to it or removed from it."""
        target = Path(path).resolve()
        with self._lock, FileLock(target.with_name(f".{target.name}.lock")):
            rows = self._rows()
            if target.exists():
                _, far, theirs = read_gallery(path, read_model_file(path), self._verifier)
                self.far = self.far if target in self._seen else min(self.far, far)
                seen, removals = self._seen.get(target, (rows.ids[:0], 0))
                removed = set(self._removed[removals:])
                kept = ~(theirs.named(removed) | np.isin(theirs.ids, np.setdiff1d(seen, rows.ids)))
                rows = Enrolments.joined(
                    [theirs.where(kept), rows.where(rows.named(removed) | ~np.isin(rows.ids, seen))]
                )
            write_gallery(path, self._verifier, self.far, rows)
            self._parts, self._seen[target] = [rows], (rows.ids, len(self._removed))

    @property
    def verifier(self) -> FaceVerifier:
        """A copy of the model that makes its templates."""
        return copy.copy(self._verifier)

    @property
    def names(self) -> list[str]:
        """The people in it, in order."""
        return sorted(set(self._rows().names))

    @property
    def threshold(self) -> float:
        """The score that names someone: each template gets an equal share of `far`."""
        return self._verifier.threshold_at_far(self.far / max(1, len(self._rows().ids)))

    def add(self, name: str, photo: Photo, *, detector: Detector | None = None) -> None:
        """Enrol the photo's most prominent face. A person may have many photos."""
        self.add_templates([checked_name(name)], self._verifier.transform([align(photo, detector=detector)]))

    def add_templates(self, names: list[str], templates: ArrayLike) -> None:
        """Enrol rows from the verifier's `transform`."""
        rows = self._checked(templates)
        if isinstance(names, str) or len(names) != len(rows):
            raise ValueError(f"names must be a list with one for each of the {len(rows)} templates")
        added = Enrolments.of(list(map(checked_name, names)), rows)
        with self._lock:
            self._parts.append(added)

    def remove(self, name: str) -> None:
        """Forget a person. After `save`, the file has nothing of them."""
        with self._lock:
            rows = self._rows()
            if not (theirs := rows.named({checked_name(name)})).any():
                raise ValueError(f"{name!r} is not in the gallery")
            self._parts = [rows.where(~theirs)]
            self._removed.append(checked_name(name))

    def identify(self, photo: Photo, *, detector: Detector | None = None) -> Match | None:
        """Who the photo's most prominent face is, or None for someone unknown. No face is a ValueError."""
        return self.search(self._verifier.transform(align(photo, detector=detector)))[0]

    def search(self, templates: ArrayLike) -> list[Match | None]:
        """`identify` for each row from the verifier's `transform`."""
        queries, rows, threshold = self._checked(templates), self._rows(), self.threshold
        if len(rows.ids) == 0:
            return [None] * len(queries)
        # Templates have norm 1, so the nearest has the highest cosine.
        best = nearest_neighbors(queries, rows.templates, 1, n_threads=self._verifier.n_threads).indices[:, 0]
        scores = self._verifier.compare(queries, rows.templates[best]).tolist()
        return [
            Match(name, score) if score >= threshold else None
            for name, score in zip(rows.names[best], scores, strict=True)
        ]

    def __len__(self) -> int:
        """The number of people."""
        return len(self.names)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the enrolments so far, and changes apart from this one."""
        with self._lock:
            return {name: copy.copy(value) for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def _rows(self) -> Enrolments:
        with self._lock:
            if len(self._parts) > 1:
                self._parts = [Enrolments.joined(self._parts)]
            return self._parts[0]

    def _checked(self, templates: ArrayLike) -> Array:
        rows, length = (
            np.array(real_array("templates", templates), np.float32, ndmin=2),
            len(self._verifier.projection_.offsets),
        )
        if rows.shape[1:] != (length,) or not np.allclose(np.einsum("ij,ij->i", rows, rows), 1, atol=1e-3):
            raise ValueError(f"templates (shape {rows.shape}) must be rows of {length} with norm 1, from this verifier")
        return rows


def checked_name(name: str) -> str:
    """Names that look the same are the same, however a keyboard or a file system composes their accents."""
    if not isinstance(name, str):
        raise TypeError(f"name={name!r} must be text")
    tidy = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(tidy) <= _MAX_NAME:
        raise ValueError(f"a name must have 1 to {_MAX_NAME} characters, not {len(tidy)}")
    return tidy
