"""The search, with either source of the default network, and with the other detectors."""

import runpy
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lbpcore.experiments.demo import portrait
from lbpcore.faces import CenterFaceDetector, HogDetector, YuNetDetector, align, detect
from lbpcore.faces.alignment import main_faces
from lbpcore.faces.detection.scanner import Reach
from lbpcore.faces.detection.search import SearchingDetector
from lbpcore.faces.detection.views import Pose, Pyramid, tile_views
from lbpcore.privacy import find_faces

HEAD = portrait()[20:220, 124:324]  # The face is 90 pixels wide, in the middle.


@pytest.fixture(params=["default", "file"])
def yunet(request, yunet_file):
    return YuNetDetector(yunet_file if request.param == "file" else None)


def head(side):
    return np.asarray(Image.fromarray(HEAD).resize((side, side)))


def covered(boxes, x, y, side):
    return any(b.x <= x and b.y <= y and b.x + b.width >= x + side and b.y + b.height >= y + side for b in boxes)


@pytest.mark.parametrize("degrees", [0, 30, -50, 90, 150, 180, 225])
def test_a_face_is_covered_at_any_angle(degrees, yunet):
    photo = np.pad(Image.fromarray(HEAD).rotate(degrees, Image.Resampling.BILINEAR), ((0, 30), (70, 0)))
    assert covered(find_faces(photo, detector=yunet), 70 + 45, 45, 110)
    (face,) = detect(photo, yunet)
    assert abs((face.angle + degrees + 180) % 360 - 180) < 45


@pytest.mark.parametrize("side", [23, 36, 90, 700])
def test_a_face_of_any_size_is_found_beside_another(side, yunet):
    photo = np.full((max(200, side), 230 + side), 120, np.uint8)
    photo[:200, :200], photo[:side, 230:] = HEAD, head(side)
    assert covered(find_faces(photo, detector=yunet), 230 + 0.28 * side, 0.28 * side, 0.45 * side)
    assert len(detect(photo, yunet)) == 2


@pytest.mark.parametrize(
    ("photo", "square"),
    [
        (HEAD // 20, (55, 55, 90)),
        (np.hstack([HEAD // 12, np.full_like(HEAD, 255)]), (55, 55, 90)),
        (HEAD[:, 100:], (0, 75, 45)),
        (HEAD[:115], (55, 50, 65)),
        (np.asarray(Image.fromarray(HEAD[72:142, 70:132]).resize((168, 192))), (0, 10, 168)),
    ],
    ids=["dark", "backlit", "halved", "chin cut off", "tightly cropped"],
)
def test_a_hard_face_is_covered_and_detected(photo, square, yunet):
    assert covered(find_faces(photo, detector=yunet), *square)
    assert len(detect(photo, yunet)) == 1


def test_more_faces_than_one_scan_can_hold_are_all_covered(yunet):
    boxes = find_faces(np.tile(head(34)[3:31, 5:29], (24, 28)), detector=yunet)
    assert len(boxes) >= 24 * 28
    assert all(covered(boxes, 24 * column + 5, 28 * row + 7, 14) for row, column in np.ndindex(24, 28))


def test_the_result_does_not_depend_on_the_threads_and_the_main_face_is_detects_first(yunet):
    photo = np.hstack([HEAD, np.pad(head(100), ((0, 100), (0, 300)))])
    assert find_faces(photo, detector=yunet, n_threads=1) == find_faces(photo, detector=yunet, n_threads=3)
    main = main_faces(photo, yunet, "the photo")[0]
    assert main.box == pytest.approx(detect(photo, yunet)[0].box, abs=3)
    assert np.array_equal(align(photo, detector=yunet), align(photo, main))


class Spots(SearchingDetector):
    """It finds a white square of 20 to 60 pixels that lies whole in a scan, and counts the pixels that it is given."""

    reach = Reach(smallest=20, tile=192)
    scanned = 0

    def scan(self, image):
        self.scanned += image.size
        rows, columns = np.nonzero(image > 200)
        if rows.size == 0:
            return np.empty((0, 5))
        box = columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1
        whole = min(box[:2]) > 0 and columns.max() < image.shape[1] - 1 and rows.max() < image.shape[0] - 1
        return np.array([[*box, 1]] if whole and 19 <= min(box[2:]) <= max(box[2:]) <= 61 else np.empty((0, 5)))


def test_no_face_falls_between_tiles_or_levels(rng):
    for _ in range(40):
        side = int(np.exp(rng.uniform(np.log(9), np.log(250))))
        x, y = rng.integers(0, (400 - side, 300 - side))
        photo = np.full((300, 400), 110, np.uint8)
        photo[y : y + side, x : x + side] = 255
        (face, *_) = Spots()(photo)
        assert abs(face.centre - complex(x + side / 2, y + side / 2)) < 1 + side / 10


@pytest.mark.parametrize("pose", [Pose(), Pose(mirrored=True), Pose(90), Pose(135), Pose(270, True)])
def test_a_view_gives_the_photos_own_coordinates(pose):
    photo = np.full((150, 260), 110, np.uint8)
    photo[40:70, 200:230] = 255
    pyramid = Pyramid(photo, 1, 20)
    faces = [face for view in tile_views(pyramid, pyramid.levels[0], pose, Spots.reach) for face in view.scan(Spots())]
    assert faces
    assert all(abs(face.centre - (215 + 55j)) < 1 for face in faces)


@pytest.mark.parametrize("shape", [(60, 30_000), (30_000, 60), (1000, 1800)])
def test_the_pixels_scanned_are_in_proportion_to_the_photos_whatever_its_shape(shape):
    (detector := Spots())(np.zeros(shape, np.uint8))
    assert detector.scanned < 80 * shape[0] * shape[1]


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (300, 3), (200, 200)])
def test_noise_of_any_shape_has_no_face(shape, rng, yunet):
    assert find_faces(rng.integers(0, 256, shape, dtype=np.uint8), detector=yunet) == []


def test_every_detector_has_the_same_box_convention_and_finds_a_face_on_its_side(centerface, yunet_file):
    for detector in (YuNetDetector(yunet_file), HogDetector(), CenterFaceDetector(centerface)):
        for turns in (0, 1):
            face = detect(np.rot90(HEAD, turns), detector)[0]
            assert abs(face.centre - (100 + 102j)) < 10
            assert face.size == pytest.approx(93, rel=0.15)
            assert abs((face.angle + 90 * turns + 180) % 360 - 180) <= 45


def test_a_function_is_called_once_and_centerface_joins_the_default(centerface):
    calls = []
    assert covered(find_faces(HEAD, detector=lambda grey: calls.append(grey.shape) or [(9, 9, 20, 20)]), 5, 5, 28)
    assert calls == [HEAD.shape]
    assert covered(find_faces(HEAD, detector=lambda _: [], detector_model=centerface), 55, 55, 90)


def test_another_file_is_not_taken_for_a_detector(tmp_path):
    (tmp_path / "junk.onnx").write_bytes(b"junk" * 9)
    for kind in (CenterFaceDetector, YuNetDetector):
        for model, cause in [
            (tmp_path / "junk.onnx", "damaged"),
            (files("lbpcore") / "data/inverter.onnx", "is not a"),
        ]:
            with pytest.raises(ValueError, match=cause):
                find_faces(HEAD, detector=kind(model))


def test_real_crowds_are_covered(crowds, yunet_file):
    tool = runpy.run_path(str(Path(__file__).parents[2] / "tools/measure_covering.py"))
    photos, detector = tool["read_crowds"](crowds), YuNetDetector(yunet_file)
    found = [
        tool["outcome"](lambda pixels: np.reshape(find_faces(pixels, detector=detector), (-1, 4)), each)
        for each in photos
    ]
    widths, hidden = np.concatenate([each.boxes[:, 2] for each in photos]), np.concatenate([each[0] for each in found])
    assert hidden[widths >= 16].mean() >= 0.95
    assert hidden[widths >= 40].mean() >= 0.97
    assert np.mean([each[1] for each in found]) <= 0.04
