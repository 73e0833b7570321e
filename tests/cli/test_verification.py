import json
from pathlib import Path

import numpy as np
import pytest

import lbpcore
from lbpcore.experiments import lfw_faces
from lbpcore.images.reading import read_grey
from lbpcore.io.lfw import find_images, read_pairs
from lbpcore.verification.lbp_faces import LBPFaces


@pytest.fixture
def folder(write, people):
    for (person, number), _ in np.ndenumerate(people[:, :, 0, 0]):
        write(f"data/lfw/P{person}/P{person}_{number + 1:04}.jpg", people[person, number], quality=95)
    return Path("data/lfw")


def pair_lines(a, b):
    return [f"P{a}\t1\t2", f"P{a}\t3\t4", f"P{b}\t1\t2", f"P{b}\t3\t5"] + [
        f"P{a}\t{n}\tP{b}\t{n}" for n in (1, 2, 3, 5)
    ]


@pytest.fixture
def experiment(folder, cli, write):
    write("data/lfw/P3/P3_0005.jpg", np.zeros((250, 250), np.uint8))
    lists = {
        "pairsDevTrain": ["4", *pair_lines(0, 1)],
        "pairsDevTest": ["4", *pair_lines(2, 3)],
        "pairs": ["2\t4", *pair_lines(0, 2), *pair_lines(1, 3)],
        "peopleDevTrain": ["P0 6", "P1 6"],
        "peopleDevTest": ["P2 6", "P3 6"],
    }
    for name, lines in lists.items():
        Path(f"data/{name}.txt").write_text("\n".join(lines))
    common = ["--lfw", "data", "-o", "out", "--cache", "cache", "--clusters", 4, "--json", "--force"]
    return lambda *options: cli("experiment", "verification", *common, *options)


def test_training_reports_photos_without_a_face_and_gives_a_working_model(cli, folder, write, people):
    write(folder / "P0" / "wall.png", np.zeros((99, 99), np.uint8))
    write(folder / "loose.png", people[0, 0])
    result = cli("train", "lbp-faces", folder, "-o", "model", "--clusters", 8, "--json")
    assert (result.status, json.loads(result.out)["faces"]) == (1, 25)
    assert result.errors == [f"lbpcore: no face was found in {folder / 'P0' / 'wall.png'}"]
    model = lbpcore.load("model")
    assert [model.verify(people[0, 0], photo).same for photo in people[:, 1]] == [True, False, False, False]


def test_training_on_one_person_says_that_it_has_no_threshold(cli, folder):
    assert "too few for --clusters 200" in cli("train", "lbp-faces", folder / "P0", "-o", "model").errors[0]
    assert "no threshold" in cli("train", "lbp-faces", folder / "P0", "-o", "model", "--clusters", 3).out


@pytest.mark.filterwarnings("ignore:only .* clusters have samples")
@pytest.mark.parametrize(("options", "images", "clustered"), [([], 19, {9}), (["--cluster-all"], 24, {24})])
def test_the_experiment_clusters_only_what_it_may_and_counts_every_face(
    options, images, clustered, experiment, monkeypatch
):
    sizes, fit = set(), LBPFaces.fit_histograms
    monkeypatch.setattr(LBPFaces, "fit_histograms", lambda self, *data: sizes.add(len(data[0])) or fit(self, *data))
    results = json.loads(experiment(*options).out)
    assert results == json.loads(Path("out/results.json").read_text())
    assert (results["images"], results["undetected"], sizes) == (images, 1, clustered)
    assert len(results["view2"]["lbp_faces"]["folds"]) == 2
    assert min(results["view2"][name]["auc"] for name in ("label_free", "pair_trained")) > 0.7
    assert results["view2"]["lbp"]["auc"] > 0.8
    assert [len(row) for row in results["table1"].values()] == [4, 4, 4]
    assert list(results["figure4"]["cosine"]) == ["2", "4", "8"]
    assert "| Eigenfaces |" in Path("out/report.md").read_text()
    assert all(read_grey(f"out/figure{number}.png").std() > 10 for number in (4, 6))


def test_aligned_faces_are_cached_until_a_file_changes(folder, write, people, monkeypatch):
    paths, seen = sorted(folder.glob("P0/*")), []
    align = lfw_faces._align
    monkeypatch.setattr(lfw_faces, "_align", lambda detector, path: seen.append(path) or align(detector, path))

    def aligned():
        return lfw_faces.align_lfw(paths, lbpcore.faces.HogDetector(), Path("cache"), 1, False).faces

    first = aligned()
    write(paths[2], people[1, 0])
    changed = (aligned() != first).any(axis=(1, 2))
    assert (seen, np.flatnonzero(changed).tolist()) == ([*paths, paths[2]], [2])
    next(Path("cache").iterdir()).write_bytes(b"PK\3\4 damaged")
    assert np.array_equal(aligned()[3:], first[3:])


def test_a_missing_image_or_header_stops_the_experiment(experiment):
    Path("data/lfw/P2/P2_0003.jpg").unlink()
    assert experiment().errors == ["lbpcore: data/lfw/P2/P2_0003.jpg is missing"]
    Path("data/pairs.txt").write_text("\n".join(pair_lines(0, 1)))
    assert "header" in experiment().errors[0]
    assert not Path("out").exists()


def test_view_1_of_lfw_beats_the_papers_best(lfw):
    train, test = (read_pairs(lfw / f"pairsDev{part}.txt") for part in ("Train", "Test"))
    paths = find_images(lfw, train.images + test.images)
    faces = lfw_faces.align_lfw(paths, lbpcore.faces.HogDetector(), Path("cache"), None, False).faces
    model = LBPFaces(random_state=0).fit(faces[: len(train.images)], train.indices, train.same)
    scores = model.compare(*model.transform(faces[len(train.images) :])[test.indices.T])
    assert np.mean((scores >= model.threshold_) == test.same) > 0.713
