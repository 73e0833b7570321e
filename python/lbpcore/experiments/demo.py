"""A small inversion from end to end, on the bundled portrait."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lbpcore._arguments import Array
from lbpcore._extras import missing_extra
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.glyphs import reorder
from lbpcore.descriptors.histograms import lbp_histograms
from lbpcore.descriptors.pattern import Pattern
from lbpcore.experiments.pictures import sheet, with_panels
from lbpcore.images.reading import read_grey
from lbpcore.images.resizing import fit_square
from lbpcore.images.writing import write_png
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.inversion.histograms import invert_histograms
from lbpcore.inversion.inverter import Method, load_inverter
from lbpcore.inversion.methods import invert
from lbpcore.inversion.ordering import recover_pattern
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


def face_crops(count: int, seed: int, size: int = _SIZE) -> Array:
    """Crops of the portrait's face, each shifted, scaled and tilted at random. `size` is 32, 64 or 128."""
    image = Image.fromarray(portrait())
    crops, resampling = [], Image.Resampling.NEAREST if size == _SIZE else Image.Resampling.BICUBIC
    for dx, dy, zoom, tilt in np.random.default_rng(seed).uniform(-1, 1, (count, 4)):
        step = _FACE_SIDE / (4 * _SIZE) * 1.25**zoom * np.exp(0.35j * tilt)  # Of one pixel, as a complex number.
        corner = complex(*_FACE_CENTRE) + 12 * complex(dx, dy) - step * complex(2 * _SIZE, 2 * _SIZE)
        matrix = (step.real, -step.imag, corner.real, step.imag, step.real, corner.imag)
        crops.append(
            np.asarray(
                image.transform((4 * _SIZE, 4 * _SIZE), Image.Transform.AFFINE, matrix, resampling).reduce(
                    4 * _SIZE // size
                )
            )
        )
    return np.array(crops)


def run(picture: Path, n_threads: int | None, progress: bool) -> dict[str, Any]:
    """Codes unseen crops and the whole portrait under a random key, recovers it, inverts them, and draws `picture`."""
    train, test = face_crops(_TRAINING_CROPS, seed=0), face_crops(_TEST_CROPS, seed=1)
    model = CoupledDictionary(n_atoms=1024, random_state=0, n_threads=n_threads, progress=progress).fit(train)
    key = Pattern.square(1, np.random.default_rng(0).permutation(8))
    glyphs, whole_glyph = lbp(test, key), lbp(portrait(), key)
    recovered = recover_pattern(glyphs[0])
    left_out = missing_extra(lambda: load_inverter("neural"))
    methods: list[Method] = ["direct"] if left_out else ["direct", "neural"]

    crops = {
        "wrong key": model.invert(glyphs),
        "dictionary": model.invert(reorder(glyphs, recovered, Pattern.square())),
    }
    crops |= {method: invert(glyphs, recovered, method=method, n_threads=n_threads) for method in methods}
    wholes = {method: invert(whole_glyph, recovered, method=method, n_threads=n_threads) for method in methods}
    if not left_out:
        histograms = lbp_histograms(face_crops(_TEST_CROPS, seed=1, size=4 * _SIZE))
        crops["histograms"] = np.array(
            [fit_square(face, _SIZE) for face in invert_histograms(histograms, n_threads=n_threads)]
        )
    scores = {name: float(np.mean(psnr(test, images))) for name, images in crops.items()}
    whole_scores = {name: float(psnr(portrait(), image)) for name, image in wholes.items()}

    rows = {"Unseen crop": test, "Glyph": glyphs} | {
        f"{name.capitalize()}: {scores[name]:.1f} dB": images for name, images in crops.items()
    }
    panels = {"Portrait": portrait(), "Glyph": whole_glyph} | {
        f"{name.capitalize()}: {whole_scores[name]:.1f} dB": image for name, image in wholes.items()
    }
    write_png(picture, with_panels(sheet({label: images[:_CROPS_SHOWN] for label, images in rows.items()}), panels))
    return {
        "psnr": scores["dictionary"],
        "wrong_key_psnr": scores.pop("wrong key"),
        "crops": scores,
        "portrait": whole_scores,
        "key": repr(key),
        "recovered_key": repr(recovered),
        "left_out": left_out,
        "train_crops": len(train),
        "test_crops": len(test),
        "picture": str(picture),
    }
