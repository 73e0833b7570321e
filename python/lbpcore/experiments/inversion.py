"""The inversion paper's experiments, for each inverter: its Tables 1 to 4, Figure 5, and its choice of sparsity."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone

from lbpcore._arguments import Array
from lbpcore._runtime import info, thread_count
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.experiments.inversion_faces import Faces
from lbpcore.experiments.matchers import Matcher
from lbpcore.experiments.pictures import glyph_pictures
from lbpcore.experiments.template_inversion import rebuilt_from_histograms
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.inversion.inverter import Method
from lbpcore.inversion.methods import invert
from lbpcore.inversion.ordering import recover_pattern
from lbpcore.metrics import all_pairs, psnr, ssim

Sheets: TypeAlias = dict[str, dict[str, Array]]
"""For each picture, its rows of faces."""

FARS = (0.001, 0.01, 0.1)

_PAPER_PSNR = (16.0015, 14.2344, 10.7258, 8.9185, 8.2662, 8.4797, 11.9588, 14.2227)  # Table 1, on FRGC.
_SPARSITIES = (1, 2, 4, 8, 16, 32, 64, 128)
_FACES_SHOWN = 10
_ROC_FARS = np.logspace(-4, 0, 61)


def run(
    faces: Faces,
    model: CoupledDictionary,
    sizes: Sequence[int] = (32, 64, 128),
    methods: Sequence[Method] = ("direct", "neural"),
    matcher: Matcher | None = None,
    matcher_photos: int = 2,
) -> tuple[dict[str, Any], Sheets]:
    """What results.json holds, and some faces to draw.

    A copy of `model` is trained at each size. The keys and sparsities are tried at the first size. Histograms are
    inverted at the largest, and `matcher` sees that, for up to `matcher_photos` photos of each test person
    who has several.
    """
    photos = Counter(faces.people)
    if len(photos) < 2 or max(photos.values()) < 2 or len(faces.train) < 2:
        raise ValueError(
            f"there are {len(faces.train)} faces to train on, and {len(faces.test)} of {len(photos)} people to test "
            "on; it takes two to train on, and two test people, one of them with two photos"
        )
    results: dict[str, Any] = {"split": faces.split, "size": sizes[0], "sizes": {}}
    results |= {"train_images": len(faces.train), "test_images": len(faces.test)}
    sheets: Sheets = {}
    for size in sizes:
        trial = _Trial(faces, size, clone(model), methods)
        results["sizes"][str(size)] = trial.table2()
        if size == sizes[0]:
            results |= trial.of_the_dictionary() | trial.wrong_keys() | {"keys_recovered": trial.keys_recovered()}
            sheets = trial.sheets
        if size == max(sizes):
            results["templates"], rebuilt = trial.from_templates("neural" in methods)
            sheets["templates"] = {"Original": trial.originals[trial.shown]} | {
                name.title(): images[trial.shown] for name, images in rebuilt.items()
            }
            if matcher:
                more = {f"histograms: {name}": images for name, images in rebuilt.items()}
                results["table4"] = trial.table4(matcher, matcher_photos, more)
    return results | {"machine": info()}, sheets


class _Trial:
    """Every inverter at one size."""

    def __init__(self, faces: Faces, size: int, model: CoupledDictionary, methods: Iterable[Method]) -> None:
        self.train, self.originals = faces.at_size(size)
        self.people = np.array(faces.people)
        self.model, self.threads = model, model.n_threads
        self.pattern = pattern_or_standard(model.pattern)
        started = time.perf_counter()
        model.fit(self.train)
        self.training_seconds = time.perf_counter() - started
        self.inverters: dict[str, Callable[[Array], Array]] = {"dictionary": model.invert} | {
            method: partial(
                invert, pattern=self.pattern, method=method, n_threads=self.threads, progress=model.progress
            )
            for method in methods
        }
        self.glyphs = self._code(self.originals, self.pattern)
        self.queries = {"original": self.originals, "glyph": glyph_pictures(self.glyphs, self.pattern)}
        self.queries |= {name: inverter(self.glyphs) for name, inverter in self.inverters.items()}
        self.shown = np.linspace(0, len(self.originals) - 1, min(_FACES_SHOWN, len(self.originals))).astype(int)
        self.sheets: Sheets = {"faces": {name.title(): images[self.shown] for name, images in self.queries.items()}}
        self.sheets |= {name: {"Original": self.originals[self.shown]} for name in ("keys", "sparsity")}

    def table2(self) -> dict[str, Any]:
        rows = {name: self._matching(images, self.originals, self.people) for name, images in self.queries.items()}
        for name in self.inverters:
            wrong_bits = np.bitwise_count(self._code(self.queries[name], self.pattern) ^ self.glyphs).mean()
            rows[name] |= self._fidelity(self.queries[name]) | {"bits": float(1 - wrong_bits / self.pattern.n_bits)}
        return rows

    def of_the_dictionary(self) -> dict[str, Any]:
        sparsity = []
        for k in (k for k in _SPARSITIES if k <= len(self.model.glyph_atoms_)):
            images = self.model.invert(self.glyphs, k)
            self.sheets["sparsity"][f"K = {k}"] = images[self.shown]
            sparsity.append({"n_nonzero": k, **self._fidelity(images)})
        run_settings = {"pattern": repr(self.pattern), "n_threads": thread_count(self.threads), "progress": None}
        return self._fidelity(self.queries["dictionary"]) | {
            "settings": self.model.get_params() | run_settings,
            "training_seconds": self.training_seconds,
            "training_errors": self.model.errors_.tolist(),
            "mean_face": self._fidelity(np.broadcast_to(np.rint(self.model.pixel_mean_), self.originals.shape)),
            "sparsity": sparsity,
        }

    def wrong_keys(self) -> dict[str, Any]:
        """Tables 1 and 3: each inverter expects the right key, and is given glyphs under each key."""
        rows: dict[str, list[dict[str, Any]]] = {name: [] for name in self.inverters}
        for k in range(len(_PAPER_PSNR)):
            key, glyphs = f"LBP-S{k}" if k else "LBP", self._code(self.originals, self.pattern.rotated(k))
            for name, inverter in self.inverters.items():
                images = inverter(glyphs) if k else self.queries[name]
                rows[name].append(
                    {"key": key} | self._fidelity(images) | self._matching(images, self.originals, self.people)
                )
                if name == "dictionary":
                    self.sheets["keys"][key] = images[self.shown]
        table1 = [
            {name: row[name] for name in ("key", "psnr", "ssim")} | {"paper_psnr": paper}
            for row, paper in zip(rows["dictionary"], _PAPER_PSNR, strict=True)
        ]
        return {"table1": table1, "table3": rows}

    def keys_recovered(self) -> dict[str, float]:
        """The share of glyphs whose ordering is recovered, each under a random key of its own."""
        rng = np.random.default_rng(0)
        found: Counter[str] = Counter()
        for radius in (1, 2, 3):
            side = 2 * radius + 1
            found[f"{side}x{side}"] = 0
            for face in self.originals:
                key = Pattern.square(radius, rng.permutation(side**2 - 1))
                with suppress(ValueError):
                    found[f"{side}x{side}"] += recover_pattern(self._code(face, key)) == key
        return {window: count / len(self.originals) for window, count in found.items()}

    def from_templates(self, with_network: bool) -> tuple[dict[str, Any], dict[str, Array]]:
        """Each inverter's fidelity from LBPH histograms, and its faces."""
        rebuilt = dict(
            rebuilt_from_histograms(self.train, self.originals, with_network, self.threads, self.model.progress)
        )
        return {name: self._fidelity(images) for name, images in rebuilt.items()}, rebuilt

    def table4(self, matcher: Matcher, photos: int, more: dict[str, Array]) -> dict[str, Any]:
        groups = (np.flatnonzero(self.people == person) for person in np.unique(self.people))
        chosen = np.concatenate([group[:photos] for group in groups if len(group) > 1])
        if len(set(self.people[chosen])) < 2:
            chosen = np.arange(len(self.people))
        people, pixels = self.people[chosen], {name: images[chosen] for name, images in (self.queries | more).items()}
        vectors = {name: np.asarray(matcher(images)) for name, images in pixels.items()}
        return {"size": self.originals.shape[-1], "images": len(chosen), "people": len(set(people))} | {
            kind: {name: self._matching(queries, sets["original"], people) for name, queries in sets.items()}
            for kind, sets in (("naive", pixels), ("matcher", vectors))
        }

    def _code(self, images: Array, pattern: Pattern) -> Array:
        return lbp(images, pattern, n_threads=self.threads)

    def _fidelity(self, images: Array) -> dict[str, float]:
        return {
            "psnr": float(np.mean(psnr(self.originals, images))),
            "ssim": float(np.mean(ssim(self.originals, images))),
        }

    def _matching(self, queries: Array, gallery: Array, people: Array) -> dict[str, Any]:
        """Each query against every other photo, by cosine. A rate that there are too few pairs for is None."""
        rows = (each.reshape(len(each), -1) for each in (queries, gallery))
        roc = all_pairs(next(rows), next(rows), people, people, exclude_self=True, n_threads=self.threads)
        return {
            "vr": {str(far): roc.vr_at_far(far) if far * roc.impostors[-1] >= 1 else None for far in FARS},
            "eer": roc.eer,
            "rank1": roc.rank1,
            "auc": roc.auc,
            "roc": {"far": _ROC_FARS.tolist(), "vr": np.interp(_ROC_FARS, *roc.roc()[:2]).tolist()},
        }
