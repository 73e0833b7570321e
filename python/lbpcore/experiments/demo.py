"""A small inversion from end to end, on the bundled portrait."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.pattern import Pattern
from lbpcore.experiments.pictures import sheet
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.io.images import read_grey, write_png
from lbpcore.metrics import psnr

_SIZE = 32
_TRAINING_CROPS = 4000
_TEST_CROPS = 200
_CROPS_SHOWN = 10
_FACE_CENTRE = (224, 120)
_FACE_SIDE = 130


def portrait() -> Array:
    """NASA's public-domain portrait of Eileen Collins, in grey."""
    with as_file(files("lbpcore") / "data" / "portrait.png") as path:
        return read_grey(path)


def face_crops(count: int, seed: int) -> Array:
    """Crops of the portrait's face, each shifted, scaled and tilted at random."""
    image = Image.fromarray(portrait())
    crops = []
    for dx, dy, zoom, tilt in np.random.default_rng(seed).uniform(-1, 1, (count, 4)):
        step = _FACE_SIDE / (4 * _SIZE) * 1.25**zoom * np.exp(0.35j * tilt)  # Of one pixel, as a complex number.
        corner = complex(*_FACE_CENTRE) + 12 * complex(dx, dy) - step * complex(2 * _SIZE, 2 * _SIZE)
        matrix = (step.real, -step.imag, corner.real, step.imag, step.real, corner.imag)
        crops.append(np.asarray(image.transform((4 * _SIZE, 4 * _SIZE), Image.Transform.AFFINE, matrix).reduce(4)))
    return np.array(crops)


def run(picture: Path, n_threads: int | None, progress: bool) -> dict[str, Any]:
    """Trains, inverts the unseen crops, and draws some of them in `picture`."""
    train, test = np.split(face_crops(_TRAINING_CROPS + _TEST_CROPS, seed=0), [_TRAINING_CROPS])
    model = CoupledDictionary(n_atoms=1024, random_state=0, n_threads=n_threads, progress=progress).fit(train)
    glyphs = lbp(test)
    inverted = model.invert(glyphs)
    wrong_key = model.invert(lbp(test, Pattern.square().rotated(3)))
    scores = {
        "psnr": float(np.mean(psnr(test, inverted))),
        "wrong_key_psnr": float(np.mean(psnr(test, wrong_key))),
    }

    rows = {
        "Unseen crop": test,
        "Glyph": glyphs,
        f"Inverted: {scores['psnr']:.1f} dB": inverted,
        f"Wrong key: {scores['wrong_key_psnr']:.1f} dB": wrong_key,
    }
    picture.parent.mkdir(parents=True, exist_ok=True)
    write_png(picture, sheet({label: images[:_CROPS_SHOWN] for label, images in rows.items()}))
    return scores | {"train_crops": len(train), "test_crops": len(test), "picture": str(picture)}
