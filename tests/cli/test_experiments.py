import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lbpcore
from lbpcore import CoupledDictionary, lbp
from lbpcore.io.images import read_grey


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
    result = cli("experiment", "inversion", "--lfw", small_lfw, "-o", "out", "--atoms", 40, "--json")
    results = json.loads(result.out)
    assert results == json.loads(Path("out/results.json").read_text())
    model = CoupledDictionary(n_atoms=40, random_state=0).fit(faces[:48])
    for k, row in enumerate(results["table1"]):
        inverted = model.invert(lbp(faces[48:60], lbpcore.Pattern.square().rotated(k)))
        assert row["psnr"] == pytest.approx(lbpcore.metrics.psnr(faces[48:60], inverted).mean())
    assert [row["n_nonzero"] for row in results["sparsity"]] == [1, 2, 4, 8, 16, 32]
    assert f"| LBP-S7 | {results['table1'][7]['psnr']:.2f} |" in Path("out/report.md").read_text()
    for name in ("faces", "keys", "sparsity"):
        assert read_grey(f"out/{name}.png").shape[1] > 1000
    assert "--force" in cli("experiment", "inversion", "--lfw", small_lfw, "-o", "out").errors[0]


def test_validation_reads_no_test_person(cli, small_lfw):
    Path("data/peopleDevTest.txt").unlink()
    results = json.loads(
        cli("experiment", "inversion", "--lfw", small_lfw, "--validation", "--radius", 2, "--json").out
    )
    assert (results["split"], results["train_images"], results["test_images"]) == ("validation", 36, 12)


def test_a_missing_image_stops_the_experiment(cli, small_lfw):
    Path("data/lfw/P9/P9_0002.jpg").unlink()
    result = cli("experiment", "inversion", "--lfw", small_lfw, "-o", "out")
    assert (result.status, result.errors) == (1, ["lbpcore: data/lfw/P9/P9_0002.jpg is missing"])
    assert not Path("out").exists()


def test_lfw_reaches_the_papers_psnr_with_the_right_key_alone(cli, lfw):
    results = json.loads(cli("experiment", "inversion", "--lfw", lfw, "--json").out)
    assert (results["train_images"], results["test_images"]) == (9525, 3708)
    right, *wrong = (row["psnr"] for row in results["table1"])
    assert right >= 16.0
    assert len(wrong) == 7
    assert max(wrong) < right


def test_the_demo_ends_in_a_picture_and_its_psnr(cli):
    result = json.loads(cli("demo", "-o", "shown", "--json").out)
    assert result["psnr"] > 20 > result["wrong_key_psnr"]
    with Image.open(result["picture"]) as picture:
        assert picture.width > 1000


def test_info_shows_the_fast_path(cli):
    assert json.loads(cli("info", "--json").out) == lbpcore.info()
    assert "openmp: True" in cli("info").out
