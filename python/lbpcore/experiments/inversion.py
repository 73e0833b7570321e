"""The inversion paper's fidelity experiments on LFW: its Table 1, and its choice of sparsity."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lbpcore._arguments import Array
from lbpcore._runtime import info, thread_count
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.pattern import pattern_or_standard
from lbpcore.experiments.pictures import glyph_pictures, sheet
from lbpcore.experiments.results import RESULT_FILES, write_results
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.io import lfw
from lbpcore.io.batch import map_files
from lbpcore.io.images import write_png
from lbpcore.metrics import psnr, ssim

OUTPUTS = (*RESULT_FILES, "faces.png", "keys.png", "sparsity.png")

_PAPER_PSNR = (16.0015, 14.2344, 10.7258, 8.9185, 8.2662, 8.4797, 11.9588, 14.2227)  # Table 1, on FRGC.
_SPARSITIES = (1, 2, 4, 8, 16, 32, 64, 128)
_FACES_SHOWN = 10


@dataclass(frozen=True)
class Faces:
    train: Array
    test: Array
    split: str


def read_faces(root: Path, size: int, validation: bool, n_threads: int | None, progress: bool) -> Faces:
    """The development people. `validation` tests on every fifth training person, and reads no test person."""
    train = lfw.read_people(root / "peopleDevTrain.txt")
    if validation:
        test = {name: train.pop(name) for name in list(train)[::5]}
    else:
        test = lfw.read_people(root / "peopleDevTest.txt")
    if shared := sorted(train.keys() & test.keys()):
        raise ValueError(f"{shared[0]} is among both the training and the test people in {root}")
    train_paths, test_paths = lfw.image_paths(root, train), lfw.image_paths(root, test)
    paths = train_paths + test_paths
    faces = np.array(map_files(lambda path: lfw.read_face(path, size), paths, n_threads, progress, "Reading"))
    return Faces(faces[: len(train_paths)], faces[len(train_paths) :], "validation" if validation else "test")


def run(faces: Faces, model: CoupledDictionary, folder: Path) -> dict[str, Any]:
    """Trains `model`, scores it, and writes `OUTPUTS` to `folder`. Returns what results.json holds."""
    started = time.perf_counter()
    model.fit(faces.train)
    training_seconds = time.perf_counter() - started

    pattern = pattern_or_standard(model.pattern)
    shown = np.linspace(0, len(faces.test) - 1, min(_FACES_SHOWN, len(faces.test))).astype(int)

    def trial(codes: Array, n_nonzero: int | None = None) -> tuple[dict[str, float], Array]:
        inverted = model.invert(codes, n_nonzero)
        return _scores(faces.test, inverted), inverted[shown]

    glyphs = lbp(faces.test, pattern, n_threads=model.n_threads)
    by_key = {"LBP": trial(glyphs)}
    for k in range(1, len(_PAPER_PSNR)):
        by_key[f"LBP-S{k}"] = trial(lbp(faces.test, pattern.rotated(k), n_threads=model.n_threads))
    by_sparsity = {k: trial(glyphs, k) for k in _SPARSITIES if k <= len(model.glyph_atoms_)}

    mean_face = np.broadcast_to(np.rint(model.pixel_mean_), faces.test.shape)
    results = {
        **by_key["LBP"][0],
        "split": faces.split,
        "size": faces.test.shape[-1],
        "train_images": len(faces.train),
        "test_images": len(faces.test),
        "settings": model.get_params()
        | {"pattern": repr(pattern), "n_threads": thread_count(model.n_threads), "progress": None},
        "machine": info(),
        "training_seconds": training_seconds,
        "training_errors": model.errors_.tolist(),
        "mean_face": _scores(faces.test, mean_face),
        "table1": [
            {"key": key, **scores, "paper_psnr": paper}
            for (key, (scores, _)), paper in zip(by_key.items(), _PAPER_PSNR, strict=True)
        ],
        "sparsity": [{"n_nonzero": k, **scores} for k, (scores, _) in by_sparsity.items()],
    }

    write_results(folder, results, report(results))
    originals = {"Original": faces.test[shown]}
    glyph_row = {"Glyph": glyph_pictures(glyphs[shown], pattern)}
    write_png(folder / "faces.png", sheet(originals | glyph_row | {"Inverted": by_key["LBP"][1]}))
    write_png(folder / "keys.png", sheet(originals | {key: images for key, (_, images) in by_key.items()}))
    write_png(folder / "sparsity.png", sheet(originals | {f"K = {k}": row for k, (_, row) in by_sparsity.items()}))
    return results


def _scores(originals: Array, results: Array) -> dict[str, float]:
    return {
        "psnr": float(np.mean(psnr(originals, results))),
        "ssim": float(np.mean(ssim(originals, results))),
    }


def report(results: dict[str, Any]) -> str:
    """The tables, as Markdown."""
    size, mean_face = results["size"], results["mean_face"]
    return "\n".join(
        [
            f"# Inversion at {size}x{size}",
            "",
            f"Trained on {results['train_images']:,} faces, and scored on {results['test_images']:,} faces of "
            f"other people (the {results['split']} split).",
            f"The mean face scores {mean_face['psnr']:.2f} dB and {mean_face['ssim']:.3f} SSIM.",
            "",
            "## Table 1: the right key and seven wrong ones",
            "",
            "| Ordering | PSNR (dB) | SSIM | The paper (FRGC, 32x32, 3x3) |",
            "|---|---|---|---|",
            *(
                f"| {row['key']} | {row['psnr']:.2f} | {row['ssim']:.3f} | {row['paper_psnr']:.2f} |"
                for row in results["table1"]
            ),
            "",
            "## Sparsity",
            "",
            "| Atoms for each glyph | PSNR (dB) | SSIM |",
            "|---|---|---|",
            *(f"| {row['n_nonzero']} | {row['psnr']:.2f} | {row['ssim']:.3f} |" for row in results["sparsity"]),
        ]
    )
