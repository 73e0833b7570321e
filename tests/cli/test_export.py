import json
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import lbpcore
from lbpcore.storage.model_file import read_model_file, write_model_file


def test_a_trained_model_becomes_plain_arrays(cli, rng):
    lbpcore.save(model := lbpcore.KMeans(3, "cosine").fit(rng.random((30, 4))), "model")
    assert cli("export", "model", "-o", "out").status == 0
    assert_array_equal(np.load("out/cluster_centers.npy"), model.cluster_centers_)
    described = json.loads(Path("out/model.json").read_text())
    assert (described["kind"], described["values"]["metric"]) == ("KMeans", "cosine")
    assert described["arrays"]["cluster_centers.npy"] == {"type": "float64", "shape": [3, 4]}
    assert "--force" in cli("export", "model", "-o", "out").errors[0]


def test_an_arrays_name_cannot_leave_the_folder(cli):
    lbpcore.save(lbpcore.KMeans(1).fit([[0.0]]), "model")
    kind, values, arrays = read_model_file("model")
    write_model_file("model", kind, values, arrays | {"../outside_": np.zeros(1)})
    assert "is a path" in cli("export", "model", "-o", "out").errors[0]
    assert [path.name for path in Path().iterdir()] == ["model"]
