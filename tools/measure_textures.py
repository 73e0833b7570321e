"""Classifies textures with each variant. docs/textures.md has the protocol and the figures."""

import argparse
from collections.abc import Sequence
from itertools import compress, product
from pathlib import Path

import numpy as np

from lbpcore import LBPTransformer, Pattern, pairwise_distances
from lbpcore._arguments import Array
from lbpcore.descriptors.counter import Normalize
from lbpcore.descriptors.pattern import Mapping
from lbpcore.descriptors.variants import Variant
from lbpcore.images.reading import read_grey

_SPLITS, _TRAINING = 50, 40
_SCALES: dict[Variant, list[tuple[int, int]]] = {
    "lbp": [(8, 1), (16, 2), (24, 3)],
    "ltp": [(8, 1), (16, 2), (24, 3)],
    "var": [(8, 1), (16, 2), (24, 3)],
    "clbp": [(8, 1), (16, 3), (24, 5)],
    "mrelbp": [(8, 2), (8, 4), (8, 6), (8, 8)],
}
_EIGHT_POINTS = [(8, radius) for radius in (1, 2, 4, 6, 8)]
_MAPPINGS: list[Mapping] = ["rotation_uniform", "uniform"]
_NORMALIZATIONS: list[Normalize] = ["l1", "sqrt"]


def splits(materials: Array) -> list[Array]:
    """For each, whether an image is for training."""
    rng, members = np.random.default_rng(0), [np.flatnonzero(materials == each) for each in np.unique(materials)]
    chosen = ([rng.choice(each, _TRAINING, replace=False) for each in members] for _ in range(_SPLITS))
    return [np.isin(np.arange(len(materials)), each) for each in chosen]


def distances_under(model: LBPTransformer, images: Sequence[Array], first_split: Array) -> Array:
    """The variance's bins are learnt once, from the first split's training images and without their labels."""
    features = model.fit(list(compress(images, first_split))).transform(images)
    distances = pairwise_distances(features, features, "chi2")
    np.fill_diagonal(distances, np.inf)
    return distances


def accuracy(distances: Array, materials: Array, known: Array, asked: Array) -> float:
    return float(np.mean(materials[known][distances[asked][:, known].argmin(axis=1)] == materials[asked]))


def accuracy_by_choice(candidates: Sequence[Array], materials: Array) -> float:
    """Each split chooses the candidate that is best on its training images, leaving out one at a time."""
    scores = []
    for training in splits(materials):
        chosen = np.argmax([accuracy(each, materials, training, training) for each in candidates])
        scores.append(accuracy(candidates[int(chosen)], materials, training, ~training))
    return float(np.mean(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("textures", type=Path, help="a folder with a subfolder of PNG files for each material")
    paths = sorted(parser.parse_args().textures.glob("*/*.png"))
    images, materials = list(map(read_grey, paths)), np.array([path.parent.name for path in paths])
    for variant, own_scales in _SCALES.items():
        candidates = []
        for scales, mapping, normalize in product((own_scales, _EIGHT_POINTS), _MAPPINGS, _NORMALIZATIONS):
            rings = [Pattern.circular(*scale, mapping=mapping) for scale in scales]
            model = LBPTransformer(rings, None, normalize=normalize, variant=variant, border="valid")
            candidates.append(distances_under(model, images, splits(materials)[0]))
        usual, chosen = (accuracy_by_choice(each, materials) for each in (candidates[:1], candidates))
        print(f"{variant}: {usual:.2%} as in its paper, {chosen:.2%} by each split's choice", flush=True)


if __name__ == "__main__":
    main()
