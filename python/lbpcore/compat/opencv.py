"""OpenCV's `cv2.face.LBPHFaceRecognizer`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lbpcore import _core
from lbpcore._arguments import Array, real_array, real_number, whole_number
from lbpcore._runtime import execution
from lbpcore.compat.lbph_file import ROOT, LbphModel, LbphSettings, read_lbph, write_lbph
from lbpcore.descriptors.pixels import equal_runs, pixel_batch
from lbpcore.distances import nearest_neighbors, pairwise_distances
from lbpcore.storage.files import FilePath

__all__ = ["LBPHFaceRecognizer", "LBPHFaceRecognizer_create", "StandardCollector", "StandardCollector_create"]

_NO_LIMIT = sys.float_info.max


class StandardCollector:
    """OpenCV's `cv2.face.StandardCollector`: every stored face whose distance is below `threshold`."""

    def __init__(self, threshold: float = _NO_LIMIT) -> None:
        self._threshold = real_number("threshold", threshold)
        self._results: list[tuple[int, float]] = []

    @classmethod
    def create(cls, threshold: float = _NO_LIMIT) -> Self:
        return cls(threshold)

    def getResults(self, sorted: bool = False) -> tuple[tuple[int, float], ...]:  # noqa: A002
        """Each label with its distance, in the order of training or from the nearest."""
        results = self._results.copy()
        if sorted:
            results.sort(key=itemgetter(1))
        return tuple(results)

    def getMinLabel(self) -> int:
        return self._nearest()[0]

    def getMinDist(self) -> float:
        return self._nearest()[1]

    def _nearest(self) -> tuple[int, float]:
        return min(self._results, key=itemgetter(1), default=(-1, _NO_LIMIT))

    def _collect(self, labels: Array, distances: Array) -> None:
        near = distances < self._threshold
        self._results = list(zip(labels[near].tolist(), distances[near].tolist(), strict=True))


class LBPHFaceRecognizer:
    """Nearest-neighbour face recognition on LBP histograms, with OpenCV's methods, results and files.

    Bad input raises ValueError or TypeError, where OpenCV raises `cv2.error`, and leaves the model as it was.

    Examples
    --------
    >>> faces = np.random.default_rng(0).integers(0, 256, (3, 64, 64), dtype=np.uint8)
    >>> recognizer = LBPHFaceRecognizer_create()
    >>> recognizer.train(faces, [7, 8, 9])
    >>> recognizer.predict(faces[1])
    (8, 0.0)
    """

    def __init__(
        self,
        radius: int = 1,
        neighbors: int = 8,
        grid_x: int = 8,
        grid_y: int = 8,
        threshold: float = _NO_LIMIT,
        *,
        n_threads: int | None = None,
    ) -> None:
        self.n_threads = n_threads
        self._model = LbphModel(LbphSettings(radius, neighbors, grid_x, grid_y), real_number("threshold", threshold))
        self._added: list[tuple[Array, Array]] = []  # Joined to the model when it is next needed.

    @classmethod
    def create(cls, *settings: Any, **named: Any) -> Self:
        return cls(*settings, **named)

    def train(self, src: Iterable[ArrayLike], labels: ArrayLike) -> None:
        """Replace the stored faces by these grey images, which may differ in size."""
        histograms, numbers = self._describe(src, labels)
        if len(numbers) == 0:
            raise ValueError("src holds no image")
        self._model, self._added = replace(self._model, histograms=histograms, labels=numbers), []

    def update(self, src: Iterable[ArrayLike], labels: ArrayLike) -> None:
        """Add to the stored faces."""
        self._require_same_length()
        histograms, numbers = self._describe(src, labels)
        if len(numbers) > 0:
            self._added.append((histograms, numbers))

    def predict(self, src: ArrayLike) -> tuple[int, float]:
        """The nearest face's label and distance. If that is not below the threshold: -1 and the largest float."""
        model, query = self._model_and_query(src)
        # OpenCV sums in float64, so the faces that float32 cannot tell apart are compared again.
        found = nearest_neighbors(query, model.histograms, min(16, len(model.labels)), "chi2", n_threads=self.n_threads)
        close = np.sort(found.indices[found.distances <= found.distances.min() * (1 + 1e-5)])
        distances = _exact_distances(query, model.histograms[close], 1)
        label, distance = int(model.labels[close[distances.argmin()]]), float(distances.min())
        return (label, distance) if distance < model.threshold else (-1, _NO_LIMIT)

    def predict_label(self, src: ArrayLike) -> int:
        return self.predict(src)[0]

    def predict_collect(self, src: ArrayLike, collector: StandardCollector) -> None:
        """Give the collector every stored face's label and distance. Its own threshold counts, and not this one's."""
        if not isinstance(collector, StandardCollector):
            raise TypeError("collector must be from lbpcore.compat.opencv.StandardCollector_create")
        model, query = self._model_and_query(src)
        blocks = np.array_split(model.histograms, 1 + model.histograms.size // 2**22)  # Each is copied to float64.
        collector._collect(
            model.labels, np.hstack([_exact_distances(query, block, self.n_threads) for block in blocks if len(block)])
        )

    def clear(self) -> None:
        """As in OpenCV, it leaves the stored faces as they are. `train` replaces them."""

    def getDefaultName(self) -> str:
        return ROOT

    def empty(self) -> bool:
        return len(self._model.labels) == 0 and not self._added

    def getHistograms(self) -> tuple[NDArray[np.float32], ...]:
        return tuple(self._joined().histograms[:, None].copy())

    def getLabels(self) -> NDArray[np.int32] | None:
        return None if self.empty() else self._joined().labels[:, None].copy()

    def setLabelInfo(self, label: int, strInfo: str) -> None:
        self._model.label_info[whole_number("label", label)] = str(strInfo)

    def getLabelInfo(self, label: int) -> str:
        return self._model.label_info.get(label, "")

    def getLabelsByString(self, text: str, /) -> NDArray[np.int32]:
        return np.array(sorted(label for label, info in self._model.label_info.items() if text in info), np.int32)

    def write(self, filename: FilePath) -> None:
        """Save for OpenCV: as XML or JSON by the suffix and else as YAML, which ".gz" and "?base64" may follow.

        An earlier file is replaced only once the new one is whole.
        """
        self._require_same_length()
        write_lbph(filename, self._joined())

    save = write

    def read(self, filename: FilePath) -> None:
        """Take the settings and faces from any file that OpenCV or `write` wrote."""
        model = read_lbph(filename)
        self._model, self._added = replace(model, threshold=model.threshold or self._model.threshold), []

    def getRadius(self) -> int:
        return self._model.settings.radius

    def setRadius(self, val: int) -> None:
        self._model.settings = replace(self._model.settings, radius=val)

    def getNeighbors(self) -> int:
        return self._model.settings.neighbors

    def setNeighbors(self, val: int) -> None:
        self._model.settings = replace(self._model.settings, neighbors=val)

    def getGridX(self) -> int:
        return self._model.settings.grid_x

    def setGridX(self, val: int) -> None:
        self._model.settings = replace(self._model.settings, grid_x=val)

    def getGridY(self) -> int:
        return self._model.settings.grid_y

    def setGridY(self, val: int) -> None:
        self._model.settings = replace(self._model.settings, grid_y=val)

    def getThreshold(self) -> float:
        return self._model.threshold

    def setThreshold(self, val: float) -> None:
        self._model.threshold = real_number("threshold", val)

    def _describe(self, src: Iterable[ArrayLike], labels: ArrayLike) -> tuple[Array, Array]:
        batches = (
            [real_array("src", src)]
            if isinstance(src, np.ndarray) and src.dtype != object
            else list(equal_runs("src", src))
        )
        numbers = real_array("labels", labels).ravel()
        if numbers.size and (numbers.dtype.kind == "f" or not np.array_equal(numbers, numbers.astype(np.int32))):
            raise ValueError("labels must be integers that fit 32 bits")
        if (count := sum(map(len, batches))) != len(numbers):
            raise ValueError(f"there are {count} images but {len(numbers)} labels")
        parts = [lbph_histograms(batch, self._model.settings, self.n_threads) for batch in batches if len(batch)] or [
            np.empty(0)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts), numbers.astype(np.int32)

    def _model_and_query(self, src: ArrayLike) -> tuple[LbphModel, Array]:
        if self.empty():
            raise ValueError("this recognizer has no faces yet; call train, update or read")
        self._require_same_length()
        return self._joined(), lbph_histograms(real_array("src", src)[None], self._model.settings, self.n_threads)

    def _joined(self) -> LbphModel:
        if self._added:
            stored = [(self._model.histograms, self._model.labels)] if len(self._model.labels) else []
            histograms, labels = map(np.concatenate, zip(*stored, *self._added, strict=True))
            self._model, self._added = replace(self._model, histograms=histograms, labels=labels), []
        return self._model

    def _require_same_length(self) -> None:
        stored = self._added[0][0] if self._added else self._model.histograms
        if len(stored) and stored.shape[1] != self._model.settings.length:
            raise ValueError("neighbors or the grid has changed since the faces were stored; call train again")


LBPHFaceRecognizer_create = LBPHFaceRecognizer.create
StandardCollector_create = StandardCollector.create


def _exact_distances(query: Array, histograms: Array, n_threads: int | None) -> Array:
    """OpenCV's chi-square is twice the usual."""
    return np.asarray(2 * pairwise_distances(query.astype(np.float64), histograms, "chi2", n_threads=n_threads)[0])


def lbph_histograms(images: Array, settings: LbphSettings, n_threads: int | None) -> Array:
    """A row for each image."""
    if images.ndim == 4 and images.shape[-1] == 1:
        images = images[..., 0]
    if images.ndim != 3:
        raise ValueError(f"an image has shape {images.shape[1:]}, but it must be grey, of shape (height, width)")
    if images.dtype.kind in "iu" and images.itemsize >= 4:  # OpenCV computes these in float32.
        images = images.astype(np.float32)
    cells = _core.opencv_histograms(
        pixel_batch(images),
        settings.radius,
        settings.neighbors,
        settings.grid_x,
        settings.grid_y,
        execution(n_threads),
    )
    return cells.reshape(len(images), settings.length)
