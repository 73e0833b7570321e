"""The three kinds of file that hold templates of faces, each with the way in which it describes and matches a face."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore._parallel import FACES_PER_PROCESS
from lbpcore.compat.lbph_file import LbphSettings, read_lbph
from lbpcore.compat.opencv import lbph_histograms
from lbpcore.descriptors.pattern import Pattern
from lbpcore.distances import nearest_neighbors
from lbpcore.faces import SIDE
from lbpcore.faces.cropping import crop_face
from lbpcore.images.folders import start_of
from lbpcore.images.reading import read_grey_bytes
from lbpcore.images.resizing import fit_square, resized
from lbpcore.inversion.neural.histogram_inverter import reads
from lbpcore.io.features import ZIP_START, load_features
from lbpcore.storage.model_file import is_model_file
from lbpcore.storage.sealed_file import is_sealed, unsealed_chunks
from lbpcore.verification.gallery import Gallery
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.people import align_files


class StoredTemplates(ABC):
    kind: str
    """As a report names it."""
    matcher: str
    """What the file's own matcher does, to follow "which"."""
    protection: str
    templates: Array
    names: list[str]
    """Whose each template is."""
    suits_network = False
    pattern: Pattern | None = None
    """As `invert_histograms` takes it."""

    @abstractmethod
    def examples(self, photos: Sequence[Path], batch: Batch) -> list[Array]:
        """The faces in these photos, as the file's own were framed."""

    @abstractmethod
    def describe(self, faces: Sequence[Array]) -> Array:
        """A template for each, like the file's."""

    @abstractmethod
    def match(self, faces: Array) -> tuple[Array, Array]:
        """By the file's own matcher, each face's nearest template, and whether that is near enough to be accepted."""


def open_templates(path: Path, key: bytes | None, n_threads: int | None) -> StoredTemplates:
    """The kind is known by the file's first bytes."""
    sealed = is_sealed(path)
    if (next(unsealed_chunks(path, key)) if sealed and key else start_of(path)).startswith(ZIP_START):
        return _FeaturesFile(path, key, n_threads)
    return _GalleryFile(path, key, n_threads) if sealed or is_model_file(path) else _LbphFile(path, n_threads)


class _GalleryFile(StoredTemplates):
    kind = "an lbpcore gallery"
    matcher = "is the gallery's own search, at its own threshold"
    protection = "Seal it: run “lbpcore keygen KEY” once, and then “lbpcore enroll --gallery FILE --key KEY”."

    def __init__(self, path: Path, key: bytes | None, n_threads: int | None) -> None:
        self._gallery = Gallery.load(path, key=key)
        self._verifier, rows = self._gallery.verifier.set_params(n_threads=n_threads), self._gallery._rows()
        self.templates, self.names = rows.templates, rows.names.tolist()

    def examples(self, photos: Sequence[Path], batch: Batch) -> list[Array]:
        return list(align_files(photos, batch).values())

    def describe(self, faces: Sequence[Array]) -> Array:
        return np.asarray(self._verifier.transform(faces))

    def match(self, faces: Array) -> tuple[Array, Array]:
        templates = self.describe(list(faces.clip(1)))
        rows, _, named = self._gallery._naming().best_rows(templates, self._gallery.far)
        return rows, named


class _LbphFile(StoredTemplates):
    kind = "an OpenCV LBPH model"
    matcher = "is LBPH's nearest neighbour, with the file's threshold if it has one"
    protection = (
        "OpenCV reads it only as plain text, so treat it as you would the photos: never publish it or commit it, let "
        "only its owner read it, and keep it on an encrypted disk."
    )

    def __init__(self, path: Path, n_threads: int | None) -> None:
        self._model, self._n_threads = read_lbph(path), n_threads
        settings, info = self._model.settings, self._model.label_info
        self.templates = self._model.histograms.reshape(-1, settings.grid_x * settings.grid_y, 1 << settings.neighbors)
        self.names = [f"{info.get(label, '')} (label {label})".strip() for label in self._model.labels.tolist()]
        self.suits_network = settings == LbphSettings()

    def examples(self, photos: Sequence[Path], batch: Batch) -> list[Array]:
        return [
            fit_square(face, SIDE) for face in batch.each("Cropping", crop_face, photos, FACES_PER_PROCESS).values()
        ]

    def describe(self, faces: Sequence[Array]) -> Array:
        rows = lbph_histograms(np.array(faces), self._model.settings, self._n_threads)
        return np.asarray(rows.reshape(len(faces), *self.templates.shape[1:]))

    def match(self, faces: Array) -> tuple[Array, Array]:
        distances, rows = _nearest(self.describe(list(faces)), self.templates, self._n_threads)
        # OpenCV's chi-square is twice the usual.
        return rows, 2 * distances.astype(float) < (self._model.threshold or np.inf)


class _FeaturesFile(StoredTemplates):
    kind = "a file from lbpcore features"
    matcher = "takes the nearest of the file's histograms, by chi-square, and has no threshold"
    protection = (
        "Write it again, sealed: run “lbpcore keygen KEY” once, and then give “--key KEY” to “lbpcore features”."
    )

    def __init__(self, path: Path, key: bytes | None, n_threads: int | None) -> None:
        self.templates, self.names, recipe, _ = load_features(path, key=key)
        if recipe is None:
            raise ValueError(f"{path} does not say how it was made; write it again with `lbpcore features`")
        if recipe.ndim != 2 or recipe.by_label:
            raise ValueError(f"{path} describes volumes or labelled regions, which an audit cannot rebuild")
        self._recipe, self._n_threads, self.pattern = recipe, n_threads, recipe.patterns[0]
        is_plain = recipe.grid == (8, 8) and len(recipe.patterns) == 1 and recipe.variant == "lbp"
        self.suits_network = is_plain and reads(self.templates.shape[1:], self.pattern)

    def examples(self, photos: Sequence[Path], batch: Batch) -> list[Array]:
        def read(path: Path) -> Array:
            grey, size = read_grey_bytes(path), self._recipe.size
            return fit_square(grey, size) if size else resized(grey, (SIDE, SIDE))

        return list(batch.each("Reading", read, photos).values())

    def describe(self, faces: Sequence[Array]) -> Array:
        size = self._recipe.size
        return self._recipe.apply([fit_square(face, size) if size else face for face in faces])

    def match(self, faces: Array) -> tuple[Array, Array]:
        return _nearest(self.describe(list(faces)), self.templates, self._n_threads)[1], np.ones(len(faces), bool)


def _nearest(queries: Array, templates: Array, n_threads: int | None) -> tuple[Array, Array]:
    rows = (each.reshape(len(each), -1) for each in (queries, templates))
    found = nearest_neighbors(next(rows), next(rows), 1, "chi2", n_threads=n_threads)
    return found.distances[:, 0], found.indices[:, 0]
