import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.ndimage import map_coordinates

from lbpcore.experiments.demo import portrait
from lbpcore.faces import COMPONENTS, EYES, LANDMARKS, SIDE, CascadeDetector, Face, HogDetector, align, detect
from lbpcore.faces.detection import classic
from lbpcore.faces.landmark_training import Stage, train_landmarker
from lbpcore.faces.landmarks import MIRRORED, Landmarker, to_points

# Model-labelled: dlib's five-point predictor for the eyes and nose, and CenterFace for the mouth.
POINTS = np.array([(195, 101), (212, 103), (238, 105), (255, 104), (224, 134), (203, 142), (241, 144)])
EYE_DISTANCE = 43
BOX = (175, 76, 91, 90)


def error(found, expected=POINTS, scale=1):
    return np.linalg.norm(found[: len(POINTS)] - expected, axis=1).mean() / (EYE_DISTANCE * scale)


def transformed(scale, degrees):
    """The portrait scaled and turned about its face, and where the landmarks go."""
    factor, centre = scale * np.exp(1j * np.radians(degrees)), 224 + 120j
    side = round(300 * scale)
    source = (to_points(np.indices((side, side))[::-1].transpose(1, 2, 0)) - side * (0.5 + 0.5j)) / factor + centre
    points = (to_points(POINTS) - centre) * factor + side * (0.5 + 0.5j)
    image = map_coordinates(portrait(), [source.imag, source.real], order=1, mode="nearest")
    return image, np.stack([points.real, points.imag], axis=1)


@pytest.mark.parametrize("detector", [None, HogDetector(upsample=1), CascadeDetector(), lambda image: [BOX]])
def test_each_detector_leads_to_the_landmarks(detector):
    face = detect(portrait()[:260, :360], detector)[0]
    assert error(face.landmarks) < 0.06


@pytest.mark.parametrize(
    ("scale", "degrees"), [(0.5, 0), (1, 15), (1, -15), (4, 5), (1, 35), (1, 90), (1, -120), (1, 180)]
)
def test_landmarks_follow_a_scaled_and_turned_face(scale, degrees):
    image, points = transformed(scale, degrees)
    assert error(detect(image)[0].landmarks, points, scale) < 0.07
    assert np.abs(align(image).astype(int) - align(portrait()))[24:-16, 24:-24].mean() < 12


def test_the_warp_is_the_similarity_that_the_eyes_define(rng):
    image = rng.integers(0, 256, (90, 150), dtype=np.uint8)
    eyes = np.array([[40.3, 50.9], [75.2, 31.4]])
    (left, right), (from_left, from_right) = to_points(eyes), to_points(np.array(EYES))
    y, x = np.indices((SIDE, SIDE))
    source = left + (x + 1j * y - from_left) * (right - left) / (from_right - from_left)
    expected = map_coordinates(image.astype(float), [source.imag, source.real], order=1, mode="nearest")
    beyond = np.maximum(abs(source.real - 74.5) - 74.5, abs(source.imag - 44.5) - 44.5)
    aligned = align(image, eyes)
    assert_allclose(aligned[beyond <= 0], expected[beyond <= 0], atol=1.5)
    assert align(0 * image, eyes)[beyond <= 0].min() == 1
    assert aligned[beyond > 1].max() == 0


def test_shrinking_averages_and_does_not_alias(rng):
    image = rng.integers(0, 256, (3 * SIDE, 3 * SIDE), dtype=np.uint8)
    assert_allclose(align(image, 3 * np.array(EYES) + 1), image.reshape(SIDE, 3, SIDE, 3).mean(axis=(1, 3)), atol=0.5)


def test_every_form_of_a_photo_and_of_a_face_gives_the_same_crop(tmp_path):
    grey = portrait()[:260, :360]
    face = detect(grey)[0]
    expected = align(grey)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(grey).copy()).save(tmp_path / "a.png", exif=exif)
    forms = [tmp_path / "a.png", str(tmp_path / "a.png"), grey / 255, grey * np.uint16(257), np.asfortranarray(grey)]
    for photo in (*forms, np.dstack([grey] * 3), np.dstack([grey] * 4), Image.fromarray(grey).convert("P")):
        assert_array_equal(align(photo), expected)
    for given in (face, Face(face.box), face.box, face.landmarks[:4].reshape(2, 2, 2).mean(axis=1)):
        assert_array_equal(align(grey, given), expected)


def test_the_large_central_face_comes_first():
    head = portrait()[20:220, 130:330]
    photo = np.hstack(
        [
            np.pad(head, ((50, 50), (0, 0))),
            np.asarray(Image.fromarray(head).resize((300, 300))),
            np.zeros((300, 200), np.uint8),
        ]
    )
    assert [face.box[0] > 200 for face in detect(photo)] == [True, False]


@pytest.mark.parametrize("detector", [None, CascadeDetector()])
@pytest.mark.parametrize("shape", [(1, 1), (120, 160)])
def test_a_photo_without_a_face_is_a_clear_error(shape, detector, tmp_path):
    Image.new("L", shape).save(tmp_path / "empty.png")
    assert detect(tmp_path / "empty.png", detector) == []
    with pytest.raises(ValueError, match=r"no face was found in .*empty\.png"):
        align(tmp_path / "empty.png", detector=detector)


def test_a_missing_detector_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "dlib", None)
    monkeypatch.setattr(classic, "_hog", classic._hog.__wrapped__)
    with pytest.raises(ImportError, match=r"pip install.*\[face\]"):
        detect(portrait(), HogDetector(), n_threads=1)
    assert align(portrait(), BOX).shape == (SIDE, SIDE)


@pytest.mark.parametrize(
    ("photo", "face", "message"),
    [
        (np.zeros((2, 99, 99)), BOX, "one grey or RGB image"),
        (np.full((99, 99), np.nan), BOX, "nan"),
        (np.zeros((99, 99)), (1, 2, 3), "x, y, width, height"),
        (np.zeros((99, 99)), (1, 2, 0, 5), "positive size"),
        (np.zeros((99, 99)), BOX, "outside a photo 99 wide"),
        (np.zeros((99, 99)), [(5, 5), (5, 5)], "coincide"),
        (np.zeros((99, 99)), [(5, 5), (1e12, 5)], "too far"),
        (np.zeros((99, 99)), Face((1, 1, 9, 9), np.zeros((5, 2))), "37 LANDMARKS"),
    ],
)
def test_bad_input_names_its_fault(photo, face, message):
    with pytest.raises(ValueError, match=message):
        align(photo, face)


def test_the_seven_components_lie_in_the_face_and_mirror_each_other():
    boxes = set(COMPONENTS.values())
    assert len(boxes) == 7
    assert boxes == {(SIDE - x - width, y, width, height) for x, y, width, height in boxes}
    assert all(0 <= y <= SIDE - height for _, y, _, height in boxes)


def test_training_learns_to_correct_a_rough_box(tmp_path):
    shapes = to_points(detect(portrait(), lambda _: [BOX])[0].landmarks[None])
    stages = [Stage(48, 7, (0, 3, 5, 6))] * 2
    train_landmarker([portrait()], np.array([BOX], float), shapes, starts=150, stages=stages).save(tmp_path / "model")
    model = Landmarker.load(tmp_path / "model")
    start = 230.5 + 119.5j + 97 * to_points(model.box_shape)
    assert (
        np.abs(model.native.refine(portrait(), start.tolist()) - shapes).mean() < 2 < 6 < np.abs(start - shapes).mean()
    )


def test_each_landmark_has_a_counterpart_in_the_mirror_image():
    points, mirrored = (to_points(detect(photo)[0].landmarks) for photo in (portrait(), portrait()[:, ::-1]))
    assert len(set(LANDMARKS)) == len(points) == 37
    assert np.abs(points - (portrait().shape[1] - 1 - mirrored.conj())[MIRRORED]).max() < 0.1 * EYE_DISTANCE


def test_a_doubtful_detection_does_not_displace_a_sure_face():
    sure, doubtful = Face((90, 40, 45, 45), score=1.2), Face((60, 100, 90, 90), score=0.05)
    assert [face.box for face in detect(portrait()[::2, ::2], lambda _: [doubtful, sure])] == [sure.box, doubtful.box]


def test_a_path_bytes_an_opened_image_and_an_array_give_the_same_faces(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(portrait()[:300]).rotate(90, expand=True).save(path := tmp_path / "a.png", exif=exif)
    with Image.open(path) as opened, Image.open(path) as loaded:
        loaded.load()
        boxes = [[face.box for face in detect(photo)] for photo in (path, path.read_bytes(), opened, loaded)]
    assert boxes[0]
    assert boxes == [[face.box for face in detect(portrait()[:300])]] * 4
