"""Templates, the gallery's search, grouping, and hiding faces, against the times that the project allows them."""

import threading
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

import lbpcore
from benchmarks import data
from benchmarks.harness import Row, Timing, isolated, measure
from lbpcore.verification.grouping import group_aligned


def templates(faces: Path) -> Timing:
    model, aligned = lbpcore.FaceVerifier.pretrained().set_params(n_threads=1), np.load(faces)[:200]
    timing = measure(lambda: [model.transform(face) for face in aligned], lambda each: each[0].nbytes)
    timing.seconds /= len(aligned)
    return timing


def search() -> Timing:
    gallery, known = lbpcore.Gallery(), data.unit(np.random.default_rng(0).standard_normal((100_000, 384), np.float32))
    gallery.add_templates(list(map(str, range(len(known)))), known)
    return measure(lambda: gallery.search(known[777]), lambda matches: matches[0].name)


def grouping(faces: Path) -> Timing:
    """The faces are shifted copies of the benchmark's."""
    some = np.load(faces)
    batches = [np.roll(some[None, index % len(some)], index // len(some), axis=2) for index in range(10_000)]
    model = lbpcore.FaceVerifier.pretrained()
    return measure(lambda: group_aligned(batches, model, None), lambda groups: int(np.max(groups)) + 1, long=0)


def hiding(faces: Path) -> Timing:
    """The outcome is the most memory that this process and its workers held together."""
    Image.fromarray(data.mosaic(faces, 1024)).convert("RGB").resize((4000, 3000)).save(file := BytesIO(), "JPEG")
    sizes, done, process = [0], threading.Event(), psutil.Process()

    def watch() -> None:
        while not done.wait(0.05):
            sizes.append(sum(each.memory_info().rss for each in (process, *process.children())))

    threading.Thread(target=watch, daemon=True).start()
    timing = measure(lambda: lbpcore.deappear(file.getvalue(), lbpcore.keygen()), lambda _: max(sizes), long=0)
    done.set()
    for worker in process.children():  # They would wait minutes for more work.
        worker.terminate()
    return timing


def rows(faces: Path) -> Iterator[Row]:
    mine = isolated(partial(templates, faces))
    yield Row.alone("A template from an aligned face, on one thread", mine, 0.002, f"{mine.outcome:,} bytes")
    yield Row.alone("One search of 100,000 templates", isolated(search), 0.02)
    mine = isolated(partial(grouping, faces))
    yield Row.alone("Grouping 10,000 aligned faces, templates included", mine, 60, f"{mine.outcome:,} groups")
    mine = isolated(partial(hiding, faces))
    yield Row.alone(
        "`deappear`: a 12-megapixel JPEG of 64 faces, first call",
        mine,
        15,
        f"{mine.outcome / 1e9:.2f} GB in all processes",
    )
