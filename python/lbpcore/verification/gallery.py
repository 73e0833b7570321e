"""Known people, and the search for who is in a photo."""

import copy
import threading
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike

from lbpcore._arguments import Array, real_array
from lbpcore.faces import Detector, Face, align
from lbpcore.faces.alignment import align_all, align_unambiguous
from lbpcore.images.reading import Photo
from lbpcore.storage.files import FilePath, make_folder
from lbpcore.storage.keys import Key, optional_key
from lbpcore.storage.model_file import Contents, read_model_file
from lbpcore.verification.enrolments import Enrolments, Removals, apply_removals, removal_times, time_after
from lbpcore.verification.face_verifier import FaceVerifier
from lbpcore.verification.gallery_file import StoredGallery, read_gallery, write_gallery
from lbpcore.verification.naming import Naming

_MAX_NAME = 256


class Match(NamedTuple):
    """Who a face is, and its score with the best of that person's templates."""

    name: str
    score: float


class _Snapshot(NamedTuple):
    """What a file held when a gallery last read or wrote it."""

    ids: Array
    time: int
    far: float


class Gallery:
    """People's names and templates. Several threads may use it at once.

    Parameters
    ----------
    verifier : FaceVerifier, optional
        The bundled one by default. The gallery keeps it as it is now, whatever is done to it later.
    far : float
        The share of strangers' photos that may be given a name. To keep to it, the threshold rises with the gallery,
        and with how alike its own people are.
    """

    def __init__(self, verifier: FaceVerifier | None = None, far: float = 0.05) -> None:
        if not isinstance(verifier, FaceVerifier | None):
            raise TypeError(f"verifier must be a FaceVerifier, not {type(verifier).__name__}")
        self._verifier = copy.copy(verifier) if verifier else FaceVerifier.pretrained()
        self._verifier.threshold_at_far(far)
        self.far = float(far)
        self._lock = threading.RLock()
        self._parts = [Enrolments.of([], np.empty((0, len(self._verifier.projection_.offsets)), np.float32), 0)]
        self._removals = Removals.none()
        self._removed_people: dict[str, int] = {}  # No file holds these names.
        self._unsaved_removals: set[str] = set()
        self._snapshots: dict[Path, _Snapshot] = {}
        self._time = 0  # Of the latest enrolment or removal that it knows of.
        self._latest_naming = Naming(self._verifier, self._parts[0])
        self._key: bytes | None = None
        self._is_secret = False

    @classmethod
    def load(cls, path: FilePath, verifier: FaceVerifier | None = None, *, key: Key | None = None) -> Self:
        """The file has its model in it. A `verifier` must be that model, though it may have been calibrated anew.

        A sealed file needs its `key`. Given one, the gallery seals whatever it saves, even if this file was not sealed.
        """
        secret = optional_key(key)
        return cls._of_file(path, read_model_file(path, secret), verifier, secret)

    @classmethod
    def _of_file(cls, path: FilePath, contents: Contents, verifier: FaceVerifier | None, key: bytes | None) -> Self:
        stored = read_gallery(path, contents, verifier)
        gallery = cls(stored.verifier, stored.far)
        gallery._adopt(Path(path).resolve(), stored, key)
        return gallery

    def save(self, path: FilePath, *, key: Key | None = None) -> None:
        """Merge this gallery's changes into the file, and take in what others have added to it or removed from it.

        A new file is readable by its owner alone. Faces can be rebuilt from it, unless it is sealed with a `key` from
        `keygen`. By default that is the one that the gallery was last loaded or saved with.
        """
        secret = optional_key(key) or self._key
        if self._is_secret and not secret:
            raise ValueError("this is a copy of a sealed gallery, and a copy has no key; give `key` to save it")
        self._verifier.threshold_at_far(self.far)
        target = Path(path).resolve()
        make_folder(target.parent, durable=True)
        with self._lock, FileLock(target.with_name(f".{target.name}.lock")):
            merged = StoredGallery(self._verifier, float(self.far), self._rows(), self._removals)
            if target.exists():
                theirs = read_gallery(path, read_model_file(path, secret), self._verifier)
                self._renew_unsaved_removals(theirs)
                merged = self._merged(theirs, self._snapshots.get(target))
            write_gallery(path, merged, secret)
            self._adopt(target, merged, secret)

    def _renew_unsaved_removals(self, theirs: StoredGallery) -> None:
        """A removal takes all that the file has of that person when it is saved, but not what was added here since."""
        if self._unsaved_removals:
            rows, when = self._rows(), time_after(self._time, theirs.rows.times, theirs.removals.times)
            self._removed_people |= dict.fromkeys(self._unsaved_removals, when)
            self._parts = [replace(rows, times=np.where(rows.named(self._unsaved_removals), when + 1, rows.times))]
            self._time = when + 1

    def _merged(self, theirs: StoredGallery, before: _Snapshot | None) -> StoredGallery:
        rows, far = self._rows(), min(float(self.far), theirs.far)
        if before:
            # The file still has each row that it had, unless it was replaced. Its word on those rows stands.
            rows = rows.where(~np.isin(rows.ids, before.ids) | (rows.times > before.time))
            # A change of the rate on one side stands, and of two changes the stricter.
            far = min({float(self.far), theirs.far} - {before.far}, default=far)
        joined, removals = Enrolments.joined([theirs.rows, rows]), self._removals | theirs.removals
        people = removal_times(self._rows(), removals, self._removed_people)
        return StoredGallery(self._verifier, far, *apply_removals(joined, removals, people))

    def _adopt(self, path: Path, stored: StoredGallery, key: bytes | None) -> None:
        self._key, self._is_secret = key, key is not None
        self.far, self._parts, self._removals = stored.far, [stored.rows], stored.removals
        self._time = int(max(self._time, stored.rows.times.max(initial=0), stored.removals.times.max(initial=0)))
        self._snapshots[path] = _Snapshot(stored.rows.ids, self._time, stored.far)
        self._unsaved_removals = set()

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
        """The least score that names someone. A match between photos that look alike in other ways needs more."""
        return self._naming().threshold(self.far)

    def add(
        self, name: str, photo: Photo, face: Face | ArrayLike | None = None, *, detector: Detector | None = None
    ) -> None:
        """Enrol a photo's face. A person may have many photos.

        `face` is as in `lbpcore.faces.align`. By default it is the most prominent, and a photo that has another of
        like size is a ValueError.
        """
        self.add_templates([checked_name(name)], self._verifier.transform([align_unambiguous(photo, face, detector)]))

    def add_templates(self, names: list[str], templates: ArrayLike) -> None:
        """Enrol rows from the verifier's `transform`."""
        rows = self._checked(templates)
        if isinstance(names, str) or len(names) != len(rows):
            raise ValueError(f"names must be a list with one for each of the {len(rows)} templates")
        tidy = list(map(checked_name, names))
        with self._lock:
            self._time = time_after(self._time)
            self._parts.append(Enrolments.of(tidy, rows, self._time))

    def remove(self, name: str) -> None:
        """Forget a person. After `save` the file has neither name nor template, and no older copy brings them back."""
        tidy = checked_name(name)
        with self._lock:
            if not self._rows().named({tidy}).any():
                raise ValueError(f"{name!r} is not in the gallery")
            self._time = self._removed_people[tidy] = time_after(self._time)
            self._unsaved_removals.add(tidy)
            rows, self._removals = apply_removals(self._rows(), self._removals, {tidy: self._time})
            self._parts = [rows]

    def identify(self, photo: Photo, *, detector: Detector | None = None) -> Match | None:
        """Who the photo's most prominent face is, or None for someone unknown. No face is a ValueError."""
        return self.search(self._verifier.transform(align(photo, detector=detector)))[0]

    def identify_all(self, photo: Photo, *, detector: Detector | None = None) -> list[tuple[Face, Match | None]]:
        """Every face in the photo, the most prominent first, each with who it is or None. There may be no face."""
        faces, aligned = align_all(photo, detector, self._verifier.n_threads)
        return list(zip(faces, self.search(self._verifier.transform(aligned)), strict=True))

    def search(self, templates: ArrayLike) -> list[Match | None]:
        """`identify` for each row from the verifier's `transform`."""
        queries, naming = self._checked(templates), self._naming()
        if len(naming.rows.ids) == 0:
            return [None] * len(queries)
        best, scores, named = naming.best_rows(queries, self.far)
        found = zip(naming.rows.names[best], scores.tolist(), named, strict=True)
        return [Match(name, score) if is_named else None for name, score, is_named in found]

    def __len__(self) -> int:
        """The number of people."""
        return len(self.names)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the enrolments so far, and changes apart from this one. It has no key, for a pickle to show."""
        with self._lock:
            return {name: copy.copy(value) for name, value in vars(self).items() if name not in ("_lock", "_key")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock(), _key=None)

    def _rows(self) -> Enrolments:
        with self._lock:
            if len(self._parts) > 1:
                self._parts = [Enrolments.joined(self._parts)]
            return self._parts[0]

    def _naming(self) -> Naming:
        with self._lock:
            if self._latest_naming.rows is not self._rows():
                self._latest_naming = Naming(self._verifier, self._rows())
            return self._latest_naming

    def _checked(self, templates: ArrayLike) -> Array:
        rows, length = (
            np.array(real_array("templates", templates), np.float32, order="C", ndmin=2),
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
