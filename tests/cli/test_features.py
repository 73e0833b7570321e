import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lbpcore import Pattern, lbp_histograms


def test_histograms_come_with_their_names_and_bad_files_are_reported(cli, write, faces):
    images = {"a.png": faces[0], "sub/é b.TIF": faces[1, :20]}
    for name, image in images.items():
        write(f"in/{name}", image)
    write("in/small.png", faces[2, :3])
    Path("in/bad.png").touch()
    options = ["--points", 12, "--radius", 1.5, "--mapping", "uniform", "--grid", "2x3", "--border", "valid"]
    result = cli("features", "in", "-o", "out.npz", *options, "--normalize", "none", "--json")
    assert (result.status, json.loads(result.out)["images"]) == (1, 2)
    assert [line.split()[1] for line in result.errors] == ["in/bad.png", "in/small.png:"]
    pattern = Pattern.circular(12, 1.5, mapping="uniform")
    with np.load("out.npz") as saved:
        assert saved["files"].tolist() == list(images)
        expected = [lbp_histograms(image, pattern, (2, 3), normalize=None, border="valid") for image in images.values()]
        assert_array_equal(saved["histograms"], expected, strict=True)
    assert "--force" in cli("features", "in", "-o", "out.npz").errors[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.npz", "--radius", 3], "circular pattern"),
        (["-o", "out.npz", "--radius", 1.5], "--points"),
        (["-o", "out.npz", "--mapping", "uniform"], "--points"),
        (["-o", "out.npz", "--grid", "8by8"], "8x8"),
        (["-o", "in/a.png", "--force"], ".npz"),
    ],
)
def test_bad_settings_get_one_line(arguments, message, cli, write, faces):
    write("in/a.png", faces[0])
    write("in/b.png", faces[1])
    (line,) = cli("features", "in", *arguments).errors
    assert message in line
    assert not Path("out.npz").exists()
