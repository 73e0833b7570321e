import json
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from lbpcore import Pattern, invert, lbp
from lbpcore._tiles import tiles
from lbpcore.experiments.demo import portrait
from lbpcore.experiments.inversion_faces import read_lfw
from lbpcore.metrics import psnr, ssim

BUNDLED = files("lbpcore") / "data" / "inverter.onnx"


def neural(codes, *arguments, **options):
    return invert(codes, *arguments, method="neural", **options)


def test_it_beats_the_direct_inverter_on_a_face_from_another_camera(faces):
    codes = lbp(faces[:50])
    assert ssim(faces[:50], neural(codes)).mean() > ssim(faces[:50], invert(codes)).mean() + 0.02


def test_one_model_serves_every_ordering_window_and_border_and_keeps_every_bit(faces, rng):
    expected = neural(lbp(faces[:3]))
    for radius, border in [(1, "edge"), (1, "zero"), (1, "valid"), (2, "reflect"), (3, "edge")]:
        key = Pattern.square(radius, rng.permutation((2 * radius + 1) ** 2 - 1))
        result = neural(codes := lbp(faces[:3], key, border), key, border)
        assert_array_equal(lbp(result, key, border), codes)
        assert border == "valid" or psnr(result, expected).min() > 28
    assert_array_equal(lbp(neural(codes := lbp(rng.integers(0, 256, (40, 50))))), codes)
    assert psnr(neural(lbp(faces[:3], border="valid"), border="valid"), expected).min() > 18


@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (37, 130), (0, 8, 8), (2, 3, 9, 7)])
def test_any_shape_comes_back(shape, rng):
    result = neural(lbp(rng.random(shape)))
    assert (result.shape, result.dtype) == (shape, np.uint8)


def test_tiles_leave_no_seam_and_threads_change_nothing(monkeypatch):
    codes = lbp(np.tile(portrait()[:128], (1, 2)))
    whole = neural(codes, n_threads=1)
    assert_array_equal(neural(codes, n_threads=2), whole)
    monkeypatch.setattr("lbpcore.inversion.neural.inverter._TILE_SIDE", 640)
    assert np.abs(neural(codes).astype(int) - whole).max() <= 2


@pytest.mark.parametrize("length", [1, 127, 128, 129, 192, 193, 1000])
def test_tiles_cover_each_pixel_once_within_their_limit(length):
    covered = np.zeros((3, length, 50), int)
    for tile in tiles(covered.shape, 128, 32, 100):
        covered[tile.images, *tile.seen][:, *tile.inner] += 1
        assert tile.seen[0].start % 32 == 0
        assert tile.seen[0].stop - tile.seen[0].start <= 128
    assert (covered == 1).all()


def test_the_inverters_reach_their_figures_on_lfw(lfw):
    test = read_lfw(lfw, validation=False, n_threads=None, progress=False)
    small, large = test.at_size(32)[1], np.array(test.test[::16])
    assert psnr(small, invert(lbp(small))).mean() >= 18.5
    assert psnr(large, invert(lbp(large))).mean() >= 17.5
    result = neural(lbp(small))
    assert psnr(small, result).mean() >= 22.5
    assert ssim(small, result).mean() >= 0.93
    assert psnr(large, neural(lbp(large))).mean() >= 24.5
    assert len(BUNDLED.read_bytes()) <= 4_000_000


def test_a_wrong_model_or_pattern_is_named(tmp_path):
    changes = {
        "not a model from": (b"lbpcore inverter", b"someone's model."),
        "newer": (b"version\x12\x011", b"version\x12\x012"),
    }
    contents = {cause: BUNDLED.read_bytes().replace(*change) for cause, change in changes.items()}
    for cause, content in (contents | {"damaged": BUNDLED.read_bytes()[:9999]}).items():
        (tmp_path / "m.onnx").write_bytes(content)
        with pytest.raises(ValueError, match=f"m.onnx .*{cause}"):
            neural([[0]], model=tmp_path / "m.onnx")
    with pytest.raises(ValueError, match="reads square patterns"):
        neural([[0]], Pattern.circular())


def test_a_model_of_format_1_opens(monkeypatch):
    """It gives 0.4 and a quarter of the first plane. With the mirror image, that is the two upper corners' mean."""
    monkeypatch.setattr("lbpcore._core.impose_codes", lambda _codes, guesses, *_: guesses)
    model = Path(__file__).parents[1] / "data" / "inverter-format-1.onnx"
    assert neural(lbp([[9, 0, 9], [0, 5, 0], [0, 0, 0]]), model=model)[1, 1] == round(255 * 0.65)


def test_a_missing_runtime_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[face\]"'):
        neural([[0]])


def test_the_runtime_leaves_no_identifier_behind(python, tmp_path):
    code = """
        import os, lbpcore
        os.environ.pop("ORT_DISABLE_TELEMETRY", None)
        lbpcore.invert([[0]], method="neural")
        print(os.environ["ORT_DISABLE_TELEMETRY"])
    """
    assert python(code, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path)) == "1"
    assert not list(tmp_path.iterdir())


@pytest.mark.trains
def test_training_writes_a_model_that_has_learnt(cli, people, faces, tmp_path):
    for number, photo in enumerate(people[:, 0]):
        Image.fromarray(photo[: 250 - 60 * number]).save(tmp_path / f"{number}.png")
    result = json.loads(cli("train", "inverter", tmp_path, "-o", tmp_path / "m.onnx", "--steps", 40, "--json").out)
    assert (result["photos"], len(result["losses"])) == (4, 40)
    assert ssim(faces[:9], neural(lbp(faces[:9]), model=tmp_path / "m.onnx")).mean() > 0.5
    assert b"site-packages" not in (tmp_path / "m.onnx").read_bytes()
