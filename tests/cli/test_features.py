import csv
import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from lbpcore import Pattern, lbp, lbp_histograms, lbp_top, load_features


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
        (["-o", "out.npz", "--grid", "2", "--grid", "3"], "--grid is given 2 times"),
        (["-o", "out.npz", *["--points", 4] * 2, *["--radius", 2] * 3], "in pairs"),
        (["-o", "out.npz", "--cube", 26], "count mapping"),
        (["-o", "out.npz", "--threshold", 3], "ltp"),
        (["-o", "out.csv", "--key", "key"], "sealed"),
        (["-o", "in/a.png", "--force"], ".npz"),
    ],
)
def test_bad_settings_get_one_line(arguments, message, cli, write, faces):
    write("in/a.png", faces[0])
    write("in/b.png", faces[1])
    (line,) = cli("features", "in", *arguments).errors
    assert message in line
    assert not Path("out.npz").exists()


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def numbers(row):
    return np.float32([value for name, value in row.items() if name not in ("file", "label")])


def test_a_table_has_several_scales_named_columns_and_no_formula(cli, write, faces):
    names = ["+1.png", "=SUM(A1).png", "@a.png", 'b,"c";é.png']
    for name in names:
        write(f"in/{name}", faces[0])
    scales = "--points", 8, "--radius", 1, "--points", 16, "--radius", 2, "--mapping", "rotation_uniform"
    assert cli("features", "in", "-o", "out.csv", *scales, "--variant", "ltp", "--grid", 1).errors == []
    rows = table("out.csv")
    assert [row["file"] for row in rows] == [*(f"./{name}" for name in names[:3]), names[3]]
    assert list(rows[0])[1::20] == ["ltp_P8R1_upper-0ones", "ltp_P16R2_upper-0ones", "ltp_P16R2_lower-2ones"]
    rings = [Pattern.circular(8 * radius, radius, mapping="rotation_uniform") for radius in (1, 2)]
    assert_array_equal(numbers(rows[0]), lbp_histograms(faces[0], rings, None, variant="ltp")[0])


def test_masks_and_labels_are_found_by_name_and_a_palette_gives_its_indices(cli, write, faces):
    labels, mask = np.uint8(np.indices((32, 32))[0] // 16 * 7), np.tri(32, dtype=bool)
    for name in ("a", "sub/b", "lone"):
        write(f"in/{name}.tif", faces[0])
    write("in/mask.png", mask)
    (palette := Image.fromarray(labels)).putpalette([255, 0, 0] * 7 + [0, 0, 255])
    Path("in/labels/sub").mkdir(parents=True)
    palette.save("in/labels/a.png")
    np.save("in/labels/sub/b.npy", labels.astype(int) * 10**9)
    for output in ("out.csv", "out.npz"):
        (line,) = cli("features", "in", "-o", output, "--labels", "in/labels", "--mask", "in/mask.png").errors
        assert "has no files named lone" in line
    saved, expected = load_features("out.npz"), lbp_histograms(faces[0], labels=labels, mask=mask)[[0, 7, 0, 7]]
    assert (saved.files, saved.labels) == (["a.tif"] * 2 + ["sub/b.tif"] * 2, [0, 7, 0, 7 * 10**9])
    assert_array_equal(saved.histograms[:, 0], expected)
    assert_array_equal(list(map(numbers, table("out.csv"))), expected)


def test_a_volume_gives_the_same_from_every_kind_of_file(cli, rng):
    volume, spacing = rng.integers(-999, 999, (5, 12, 3)).astype(np.int16), (2, 0.5, 0.5)
    Path("in").mkdir()
    np.save("in/a.npy", volume)
    tifffile.imwrite("in/b.tif", volume, photometric="minisblack")
    for page in volume:
        tifffile.imwrite("in/c.tif", page, append=True)
    tifffile.imwrite("in/d.tif", volume, imagej=True, resolution=(2, 2), metadata={"spacing": 2, "axes": "ZYX"})
    nibabel.save(nibabel.Nifti1Image(volume.T, np.diag([0.5, 0.5, 2, 1])), "in/e.nii")
    nibabel.save(nibabel.Nifti1Image(volume.T[::-1, ..., None], np.diag([-0.5, 0.5, 2, 1])), "in/f.nii.gz")
    assert cli("features", "in", "-o", "top.npz", "--top").errors == []
    expected = [lbp_top(volume, spacing=each).reshape(1, -1) for each in [None] * 3 + [spacing] * 3]
    assert_array_equal(load_features("top.npz").histograms, expected)
    assert cli("encode", "in", "-o", "codes", "--cube", 18, "--spacing", "2,0.5,0.5").errors == []
    codes = [np.load(path) for path in Path("codes").iterdir()]
    assert_array_equal(codes, [lbp(volume, Pattern.cube(18, spacing=spacing))] * 6)


def test_what_is_no_volume_is_named(cli, write, faces):
    write("in/a.png", faces[0])
    write("in/b.tif", np.dstack([faces[0]] * 3))
    np.save("in/c.npy", faces[0])
    Path("in/d.nii.gz").write_text("no")
    nibabel.save(nibabel.Nifti1Image(faces[:9], np.eye(4)), "in/e.nii")
    Path("in/e.nii").write_bytes(Path("in/e.nii").read_bytes()[:999])
    *lines, last = cli("features", "in", "-o", "out.csv", "--cube", 6).errors
    causes = ["is no volume", "must be grey", "not one grey volume", "cannot be read", "cannot be read"]
    assert [cause in line for line, cause in zip(lines, causes, strict=True)] == [True] * 5
    assert ("nothing in" in last, Path("out.csv").exists()) == (True, False)
    assert "--cube or --top" in cli("features", "in/c.npy", "-o", "out.csv").errors[0]
