"""Measures the bundled verifier and a gallery on LFW's development-test people, for docs/verification.md."""

import argparse
import json
from pathlib import Path

import numpy as np

from lbpcore import FaceVerifier, Gallery
from lbpcore.experiments.lfw_faces import align_lfw, default_cache
from lbpcore.faces import YuNetDetector
from lbpcore.io import lfw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path)
    root, model = parser.parse_args().lfw, FaceVerifier.pretrained()
    assert model.threshold_ is not None
    people = lfw.read_people(root / "peopleDevTest.txt")
    places = {image: place for place, image in enumerate(lfw.images_of(people))}
    templates = model.transform(
        align_lfw(lfw.find_images(root, places), YuNetDetector(), default_cache(), None, False).faces
    )

    pairs = lfw.read_pairs(root / "pairsDevTest.txt")
    scores = model.compare(*templates[[places[image] for image in pairs.images]][pairs.indices.T])
    print(json.dumps({"accuracy": np.mean((scores >= model.threshold_) == pairs.same)}))
    firsts = templates[[places[name, 1] for name in people]]
    impostors = (firsts @ firsts.T)[np.triu_indices(len(firsts), 1)]
    for far in (model.false_accept_rate(model.threshold_), 1e-2, 1e-3, 1e-4, 1e-5):
        threshold = model.threshold_at_far(far)
        rates = {"measured": np.mean(impostors >= threshold), "accepted": np.mean(scores[pairs.same] >= threshold)}
        print(json.dumps({"far": far} | rates))

    repeated = [name for name, count in people.items() if count > 1]
    strangers = templates[[places[name, 1] for name, count in people.items() if count == 1]]
    for size in (10, 100, len(repeated)):
        known, named = [], []
        for first in range(0, len(repeated) - size + 1, size):
            gallery, names = Gallery(model), repeated[first : first + size]
            gallery.add_templates(names, templates[[places[name, 1] for name in names]])
            matches = gallery.search(templates[[places[name, 2] for name in names]])
            known += [match is not None and match.name == name for match, name in zip(matches, names, strict=True)]
            named += [match is not None for match in gallery.search(strangers)]
        print(json.dumps({"gallery": size, "recognised": np.mean(known), "strangers named": np.mean(named)}))


if __name__ == "__main__":
    main()
