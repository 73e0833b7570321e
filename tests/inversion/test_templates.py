from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from lbpcore import Pattern, TemplateInverter, lbp_histograms, load, save
from lbpcore.metrics import psnr


@pytest.mark.parametrize("method", ["linear", "dictionary"])
def test_unseen_faces_come_back_from_other_histograms_before_and_after_saving(method, faces, tmp_path):
    templates = lbp_histograms(faces, Pattern.circular(8, 2, mapping="uniform"), grid=(4, 4))
    model = TemplateInverter(method, 100).fit(templates[:600], faces[:600])
    rebuilt, mean = model.invert(templates[600:]), np.broadcast_to(faces.mean(axis=0), faces[600:].shape)
    assert psnr(faces[600:], rebuilt).mean() > psnr(faces[600:], mean).mean() + 3
    save(model, tmp_path / "model")
    assert_array_equal(load(tmp_path / "model").invert(templates[600:]), rebuilt)
    assert model.invert(templates[0]).shape == (32, 32)
    assert model.invert(templates[:0]).shape == (0, 32, 32)


def test_a_linear_description_is_undone_exactly(rng):
    faces = rng.integers(0, 256, (300, 3, 4), np.uint8)
    templates = (faces.reshape(-1, 12) - 128.0) @ rng.normal(size=(12, 40))
    for scaled in (faces[:250], faces[:250] / 255, faces[:250] * np.uint16(257)):
        assert_allclose(TemplateInverter().fit(templates[:250], scaled).invert(templates[250:]), faces[250:], atol=1)


def test_templates_that_say_nothing_give_the_mean_face(faces, rng):
    rebuilt = TemplateInverter().fit(rng.normal(size=(700, 50)), faces).invert(rng.normal(size=(9, 50)))
    assert np.abs(rebuilt - faces.mean(axis=0)).mean() < 2


@pytest.mark.parametrize("method", ["linear", "dictionary"])
def test_format_1_opens(method):
    model = load(Path(__file__).parents[1] / "data" / f"template-inverter-{method}-format-1.safetensors")
    assert_allclose(model.invert([4.0, -1]), [[40, 10]], atol=3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda faces: TemplateInverter("neural").fit(faces, faces), "method='neural'"),
        (lambda faces: TemplateInverter(n_components=0).fit(faces, faces), "n_components=0"),
        (lambda faces: TemplateInverter().fit(faces[:3], faces), "one for each"),
        (lambda faces: TemplateInverter().fit(faces[:1], faces[:1]), "two different faces"),
        (lambda faces: TemplateInverter().fit(faces * np.nan, faces), "NaN"),
        (lambda faces: TemplateInverter().fit(faces, faces).invert(faces[:, :5]), r"shape \(32, 32\)"),
    ],
)
def test_bad_input_is_named(call, cause, faces):
    with pytest.raises(ValueError, match=cause):
        call(faces[:9])
    with pytest.raises(NotFittedError):
        TemplateInverter().invert([1.0])
