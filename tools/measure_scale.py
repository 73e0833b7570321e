"""Measures streamed training on shifted and mirrored LFW crops, on Linux. docs/scale.md has the figures."""

import argparse
import json
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path

import numpy as np
from PIL import Image

from lbpcore import CoupledDictionary, lbp
from lbpcore._arguments import Array
from lbpcore.images.reading import read_grey
from lbpcore.io import lfw
from lbpcore.io.packed import write_packed
from lbpcore.metrics import psnr
from lbpcore.storage.array_file import map_array


def crops(root: Path) -> Iterator[Array]:
    """Every photo at one shift, then at the next."""
    paths = lfw.image_paths(root, lfw.read_people(root / "peopleDevTrain.txt"))
    halves = [np.asarray(Image.fromarray(read_grey(path)[55:195, 55:195]).reduce(2)) for path in paths]
    for dy, dx, direction, half in product((3, 1, 5), (3, 0, 2, 4, 6), (1, -1), halves):
        yield half[dy : dy + 64, dx : dx + 64][:, ::direction]


def timed(model: CoupledDictionary, faces: Array) -> dict[str, float]:
    sizes, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.01):
            sizes.extend(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text()))

    threading.Thread(target=watch).start()
    started = time.perf_counter()
    try:
        model.fit(faces)
    finally:
        done.set()
    return {
        "seconds": time.perf_counter() - started,
        "anonymous_gb": max(map(int, sizes)) * 1024 / 1e9,
        "rmse": model.errors_[-1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path)
    root = parser.parse_args().lfw
    with tempfile.TemporaryDirectory() as folder:
        write_packed(Path(folder, "faces.npy"), islice(crops(root), 200_000), 64)
        faces = map_array(Path(folder, "faces.npy"))
        for count in (20_000, 60_000, 200_000):
            model = CoupledDictionary(
                max_iter=1, random_state=0, mirror=False, memory_limit="1.5GB" if count < 60_000 else None
            )
            print(json.dumps({"faces": count} | timed(model, faces[:count])), flush=True)

    train, test = (
        np.array(
            [lfw.read_face(path, 32) for path in lfw.image_paths(root, lfw.read_people(root / f"peopleDev{name}.txt"))]
        )
        for name in ("Train", "Test")
    )
    for limit in (None, "330MB"):
        model = CoupledDictionary(random_state=0, memory_limit=limit)
        result = timed(model, train) | {"psnr": np.mean(psnr(test, model.invert(lbp(test))))}
        print(json.dumps({"memory_limit": limit} | result), flush=True)


if __name__ == "__main__":
    main()
