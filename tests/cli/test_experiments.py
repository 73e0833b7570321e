import json
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

import lbpcore
from lbpcore import CoupledDictionary, lbp
from lbpcore.compat.lbph_file import LbphSettings
from lbpcore.compat.opencv import lbph_histograms
from lbpcore.experiments.inversion import run
from lbpcore.experiments.inversion_faces import Faces
from lbpcore.images.reading import read_grey
from lbpcore.images.resizing import fit_square

SIZES = ("--size", 32, "--size", 64)


@pytest.fixture
def small_lfw(write, faces):
    """Ten people with six images each, of whom two are for testing."""
    for number, face in enumerate(faces[:60]):
        image = np.pad(face.repeat(4, axis=0).repeat(4, axis=1), 61)
        write(f"data/lfw/P{number // 6}/P{number // 6}_{number % 6 + 1:04}.jpg", image, format="PNG")
    Path("data/peopleDevTrain.txt").write_text("8\n" + "".join(f"P{person}\t6\n" for person in range(8)))
    Path("data/peopleDevTest.txt").write_text("2\nP8\t6\nP9\t6\n")
    return "data"


def test_the_experiment_follows_its_protocol(cli, small_lfw, faces):
    result = cli("experiment", "inversion", "--lfw", small_lfw, "-o", "out", "--atoms", 40, "--json", *SIZES)
    results = json.loads(result.out)
    assert results == json.loads(Path("out/results.json").read_text())
    model = CoupledDictionary(n_atoms=40, random_state=0).fit(faces[:48])
    for k, row in enumerate(results["table1"]):
        inverted = model.invert(lbp(faces[48:60], lbpcore.Pattern.square().rotated(k)))
        assert row["psnr"] == pytest.approx(lbpcore.metrics.psnr(faces[48:60], inverted).mean())
    assert [row["n_nonzero"] for row in results["sparsity"]] == [1, 2, 4, 8, 16, 32]
    assert f"| LBP-S7 | {results['table1'][7]['psnr']:.2f} |" in Path("out/report.md").read_text()
    assert list(results["sizes"]) == ["32", "64"]
    assert results["keys_recovered"] == {"3x3": 1, "5x5": 1, "7x7": 1}

    originals, people = faces[48:60], np.arange(12) // 6
    others = ~np.eye(12, dtype=bool)

    def auc(queries):
        scores = cosine_similarity(queries.reshape(12, -1), originals.reshape(12, -1))
        return pytest.approx(roc_auc_score(np.equal.outer(people, people)[others], scores[others]))

    rows = results["sizes"]["32"]
    assert (rows["original"]["auc"], rows["glyph"]["auc"]) == (auc(originals), auc(lbp(originals)))
    assert rows["dictionary"]["auc"] == auc(model.invert(lbp(originals)))
    assert rows["original"]["vr"]["0.001"] is None
    for method in ("direct", "neural"):
        assert rows[method]["auc"] == auc(lbpcore.invert(lbp(originals), method=method))
        wrong = lbpcore.invert(lbp(originals, lbpcore.Pattern.square().rotated(5)), method=method)
        assert results["table3"][method][5]["auc"] == auc(wrong)
    assert list(results["templates"]) == ["dictionary", "linear", "network"]
    large = originals.repeat(4, axis=1).repeat(4, axis=2)
    rebuilt = lbpcore.invert_histograms(lbph_histograms(large, LbphSettings(), None))
    expected = lbpcore.metrics.psnr(large[:, ::2, ::2], [fit_square(face, 64) for face in rebuilt]).mean()
    assert results["templates"]["network"]["psnr"] == pytest.approx(expected)
    for name in ("faces", "keys", "sparsity", "templates", "figure5"):
        assert read_grey(f"out/{name}.png").shape[1] > 1000
    assert "--force" in cli("experiment", "inversion", "--lfw", small_lfw, "-o", "out").errors[0]


def test_validation_reads_no_test_person(cli, small_lfw):
    Path("data/peopleDevTest.txt").unlink()
    results = json.loads(
        cli("experiment", "inversion", "--lfw", small_lfw, "--validation", "--radius", 2, "--size", 32, "--json").out
    )
    assert (results["split"], results["train_images"], results["test_images"]) == ("validation", 36, 12)


def test_a_missing_image_stops_the_experiment(cli, small_lfw):
    Path("data/lfw/P9/P9_0002.jpg").unlink()
    result = cli("experiment", "inversion", "--lfw", small_lfw, "-o", "out")
    assert (result.status, result.errors) == (1, ["lbpcore: data/lfw/P9/P9_0002.jpg is missing"])
    assert not Path("out").exists()


def test_lfw_reaches_the_papers_psnr_with_the_right_key_alone(cli, lfw):
    results = json.loads(
        cli("experiment", "inversion", "--lfw", lfw, "--size", 32, "--skip", "direct", "--skip", "neural", "--json").out
    )
    assert (results["train_images"], results["test_images"]) == (9525, 3708)
    right, *wrong = (row["psnr"] for row in results["table1"])
    assert right >= 16.0
    assert len(wrong) == 7
    assert max(wrong) < right
    assert min(results["keys_recovered"].values()) >= 0.99


def test_a_folder_of_people_is_cropped_split_and_matched(cli, write, people):
    for person, number in np.ndindex(4, 2):
        write(f"own/{person}/{number}.png", people[person, number])
    write("own/0/wall.png", np.zeros((200, 200), np.uint8))
    weights = Path(find_spec("face_recognition_models").origin).with_name("models")
    result = cli(
        "experiment", "inversion", "--people", "own", "--size", 128, "--skip", "neural", "--matcher", weights, "--json"
    )
    assert (result.status, result.errors) == (1, ["lbpcore: no face was found in own/0/wall.png"])
    results = json.loads(result.out)
    assert (results["train_images"], results["test_images"], results["left_out"]) == (4, 4, [])
    matched = results["table4"]["matcher"]
    assert matched["original"]["auc"] == matched["direct"]["auc"] == 1
    assert "## Table 4" in Path("lbpcore-inversion/report.md").read_text()


def test_the_matcher_is_any_function(faces):
    given = Faces(list(faces[:9]), list(faces[9:15]), list("aabbbc"), "test")
    results, _ = run(given, CoupledDictionary(n_atoms=9), [32], [], lambda images: np.eye(2)[[0, 0, 1, 1]])
    assert results["table4"]["images"] == 4
    assert results["table4"]["matcher"]["glyph"]["auc"] == 1


def test_missing_weights_and_too_few_people_are_named(cli, write, faces):
    for number in range(4):
        write(f"own/{number // 2}/{number}.png", faces[number])
    assert "does not hold dlib_face" in cli("experiment", "inversion", "--people", "own", "--matcher", "own").errors[0]
    assert "two test people" in cli("experiment", "inversion", "--people", "own").errors[0]
    assert cli("experiment", "inversion").status == 2


def test_the_demo_ends_in_a_picture_and_its_psnr(cli):
    result = json.loads(cli("demo", "-o", "shown", "--json").out)
    assert result["psnr"] > 20 > result["wrong_key_psnr"]
    with Image.open(result["picture"]) as picture:
        assert picture.width > 1000
    assert result["recovered_key"] == result["key"] != repr(lbpcore.Pattern.square())
    assert list(result["crops"]) == ["dictionary", "direct", "neural", "histograms"]
    assert result["crops"]["histograms"] > result["wrong_key_psnr"]
    assert min(result["portrait"]["direct"], result["portrait"]["neural"]) > 12


def test_the_demo_says_that_it_leaves_out_the_network_without_onnxruntime(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr("lbpcore.experiments.demo._TRAINING_CROPS", 100)
    result = cli("demo")
    assert result.status == 0
    assert 'Left out: The neural inverter needs onnxruntime: run pip install ".[face]"' in result.out


def test_info_shows_the_fast_path(cli):
    facts = json.loads(cli("info", "--json").out)
    assert facts.pop("detector").startswith("YuNet, from ")
    assert facts == lbpcore.info()
    assert "openmp: True" in cli("info").out
