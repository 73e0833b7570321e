"""Each command as a whole process, on one photo and on a folder. None has a peer."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import Row, measure, wanted
from lbpcore.experiments.demo import portrait

_PHOTOS = 60
_COMMANDS = [
    "info",
    "demo --force",
    "export verifier -o arrays --force",
    "encode one.jpg -o glyph.png --force",
    "encode folder -o glyphs --force",
    "invert glyph.png -o back.png --force",
    "invert glyphs -o back --force",
    "invert glyph.png -o back.png --method neural --force",
    "features folder -o features.npz --force",
    "audit features.npz -o audit --force",
    "scores genuine.txt impostor.txt",
    "pack folder -o faces.npy --force",
    "train dictionary faces.npy -o dictionary --force",
    "train lbp-faces folder -o lbp-faces --clusters 20 --force",
    "train verifier folder -o verifier --force",
    "verify one.jpg one.jpg",
    "enroll folder --gallery gallery",
    "identify one.jpg --gallery gallery",
    "identify folder --gallery gallery",
    "sort folder -o sorted --force",
    "keygen key",
    "deappear one.jpg --key key -o hidden.png --force",
    "reappear hidden.png --key key -o shown.png --force",
]


def rows(_faces: Path) -> Iterator[Row]:
    """A command may need what an earlier one wrote."""
    with tempfile.TemporaryDirectory() as name:
        folder, photo = Path(name), Image.fromarray(portrait()[:301, 70:383])
        photo.save(folder / "one.jpg")
        for index in range(_PHOTOS):
            (person := folder / "folder" / f"person {index % 12}").mkdir(parents=True, exist_ok=True)
            photo.rotate(index / 3 - 10).save(person / f"{index}.jpg")
        for kind, mean, count in (("genuine", 2, 10_000), ("impostor", 0, 1_000_000)):
            np.savetxt(folder / f"{kind}.txt", np.random.default_rng(0).normal(mean, 1, count), "%.6f")
        run = partial(subprocess.run, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        program = Path(sys.executable).with_name("lbpcore")
        starts: dict[str, list[str | Path]] = {"import lbpcore": [sys.executable, "-c", "import lbpcore"]}
        starts["lbpcore --help"] = [program, "--help"]
        for work, command in (starts | {f"lbpcore {each}": [program, *each.split()] for each in _COMMANDS}).items():
            if wanted(work):
                timing = measure(partial(run, command), repr, long=10 if work in starts else 0)
                label = re.sub(r" --force| -o \S+", "", work)
                yield Row.alone(f"`{label}`", timing, 0.3 if work in starts else None)
