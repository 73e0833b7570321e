"""Measures the bundled verifier, galleries and grouping on people it was not fitted on, for docs/verification.md."""

import argparse
import io
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter
from scipy.ndimage import convolve
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix

from lbpcore import FaceVerifier, Gallery
from lbpcore._arguments import Array
from lbpcore._parallel import FACES_PER_PROCESS, map_parallel
from lbpcore.experiments.lfw_faces import align_lfw, default_cache
from lbpcore.faces import YuNetDetector, align
from lbpcore.faces.degradation import as_bytes
from lbpcore.images.reading import read_shown
from lbpcore.io import lfw
from lbpcore.verification.grouping import group_aligned


def filtered(kernel: Array, photo: Array, _rng: np.random.Generator) -> Array:
    return as_bytes(convolve(photo.astype(float), kernel[..., None] / kernel.sum(), mode="nearest"))


def as_webp(photo: Array, _rng: np.random.Generator) -> Array:
    Image.fromarray(photo).save(file := io.BytesIO(), "WEBP", quality=5)
    return np.asarray(Image.open(file))


def speckled(photo: Array, rng: np.random.Generator) -> Array:
    shape = (*photo.shape[:2], 1)
    return as_bytes(np.where(rng.random(shape) < 0.03, 255 * rng.integers(2, size=shape), photo))


# Each spoils a whole photo, before its face is looked for. Training imitates only those that are marked.
CONDITIONS: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "As they are": lambda photo, _: photo,
    "Brightness divided by 8 (imitated)": lambda photo, _: photo // 8,
    "Dark, with shot noise": lambda photo, rng: as_bytes(rng.poisson(photo / 4)),
    "Gaussian blur of 2 (imitated)": lambda photo, _: np.array(
        Image.fromarray(photo).filter(ImageFilter.GaussianBlur(2))
    ),
    "Out of focus, by a disc of 7 pixels": partial(filtered, np.hypot(*np.indices((7, 7)) - 3) <= 3.5),
    "Shaken, along a diagonal of 7 pixels": partial(filtered, np.eye(7)),
    "Gaussian noise of 20 (imitated)": lambda photo, rng: as_bytes(photo + rng.normal(0, 20, (*photo.shape[:2], 1))),
    "3% salt and pepper": speckled,
    "WebP at quality 5": as_webp,
    "Cropped inside the face (imitated)": lambda photo, _: photo[88:178, 85:165],
}


def aligned_under(condition: str, path: Path) -> Array | None:
    photo = CONDITIONS[condition](read_shown(path), np.random.default_rng(list(path.name.encode())))
    try:
        return align(photo)
    except ValueError:
        return None


def print_verdicts(name: str, faces: Sequence[Array | None], pairs: Iterable[Sequence[int]], same: Array) -> None:
    """A pair in which a face was not found has no verdict, and is left out."""
    model, counts = FaceVerifier.pretrained(), {True: Counter[str](), False: Counter[str]()}
    for (first, second), is_same in zip(pairs, same.tolist(), strict=True):
        if (a := faces[first]) is not None and (b := faces[second]) is not None:
            counts[is_same][model.verify_aligned(a, b).verdict] += 1
    cells = [
        each[verdict] / each.total()
        for each in (counts[False], counts[True])
        for verdict in ("same", "unsure", "different")
    ]
    print(
        f"| {name} |",
        " | ".join(f"{cell:.1%}" for cell in cells),
        f"| {sum(map(Counter.total, counts.values()))} pairs",
    )


def print_galleries(name: str, enrolled: Array, probes: Array, sizes: Sequence[int]) -> None:
    """Each person has a template of each kind. All who are not in a gallery are its strangers."""
    rng = np.random.default_rng(0)
    for size in sizes:
        known, named = [], []
        for _ in range(30):
            gallery, (members, others) = Gallery(), np.split(rng.permutation(len(enrolled)), [size])
            gallery.add_templates(list(map(str, members)), enrolled[members])
            found = zip(gallery.search(probes[members]), members, strict=True)
            known.append(np.mean([match is not None and match.name == str(member) for match, member in found]))
            named.append(np.mean([match is not None for match in gallery.search([*enrolled[others], *probes[others]])]))
        print(f"| {name} | {size} | {np.mean(known):.0%} | {np.mean(named):.1%} | {np.max(named):.1%} |")


def print_grouping(name: str, people: Sequence[Array]) -> None:
    truth = np.repeat(range(len(people)), list(map(len, people)))
    groups = np.ravel(group_aligned(list(np.concatenate(people)[:, None]), FaceVerifier.pretrained(), None))
    (_, joined), (split, right) = pair_confusion_matrix(truth, groups)
    cells = f"{adjusted_rand_score(truth, groups):.2f} | {right / (right + joined):.0%} | {right / (right + split):.0%}"
    print(f"| {name} | {len(truth):,} | {len(people):,} | {groups.max() + 1:,} | {cells} |")


def measure_lfw(root: Path) -> None:
    model, pairs = FaceVerifier.pretrained(), lfw.read_pairs(root / "pairsDevTest.txt")
    assert model.threshold_ is not None
    people = lfw.read_people(root / "peopleDevTest.txt")
    places = {image: place for place, image in enumerate(lfw.images_of(people))}
    faces = align_lfw(lfw.find_images(root, places), YuNetDetector(), default_cache(), None, False).faces
    templates = model.transform(faces)
    scores = model.compare(*templates[[places[image] for image in pairs.images]][pairs.indices.T])
    print(f"Accuracy at threshold_: {np.mean((scores >= model.threshold_) == pairs.same):.1%}")
    firsts = templates[[places[name, 1] for name in people]]
    impostors = (firsts @ firsts.T)[np.triu_indices(len(firsts), 1)]
    for far in (1e-2, 1e-3, 1e-4, 1e-5):
        least = model.threshold_at_far(far)
        print(f"| {far:.3%} | {np.mean(impostors >= least):.4%} | {np.mean(scores[pairs.same] >= least):.0%} |")

    repeated = [name for name, count in people.items() if count > 1]
    enrolled, probes = (templates[[places[name, number] for name in repeated]] for number in (1, 2))
    print_galleries("LFW", enrolled, probes, (3, 15, 100, 300))
    photos = [faces[places[name, 1] :][:count] for name, count in people.items()]
    print_grouping("LFW, ten each", [each[:10] for each in photos if len(each) >= 10][:20])
    print_grouping("LFW", photos)
    for condition in CONDITIONS:
        paths = lfw.find_images(root, pairs.images)
        found = map_parallel(partial(aligned_under, condition), paths, None, per_process=FACES_PER_PROCESS)
        print_verdicts(condition, found, pairs.indices, pairs.same)


def measure_studio(root: Path) -> None:
    faces = np.array(map_parallel(align, sorted(root.glob("*/*")), None, per_process=FACES_PER_PROCESS))
    people = np.arange(len(faces)) // 2
    pairs = np.array([(a, b) for a, b in combinations(range(len(faces)), 2) if a % 2 == 0])
    print_verdicts("The studio", list(faces), pairs, np.equal(*people[pairs.T]))
    templates = FaceVerifier.pretrained().transform(faces)
    print_galleries("The studio", templates[::2], templates[1::2], (3, 15, 50))
    print_grouping("The studio", np.split(faces, len(faces) // 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lfw", type=Path)
    parser.add_argument("--studio", type=Path, help="a subfolder for each person, with two photos")
    options = parser.parse_args()
    if options.studio:
        measure_studio(options.studio)
    if options.lfw:
        measure_lfw(options.lfw)


if __name__ == "__main__":
    main()
