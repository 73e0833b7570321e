from importlib.resources import files

import numpy as np
import pytest
from PIL import Image

from lbpcore.experiments.demo import portrait
from lbpcore.faces import CenterFaceDetector, HogDetector
from lbpcore.images.reading import read_grey
from lbpcore.io.lfw import image_paths, read_people
from lbpcore.privacy import find_faces, search

HEAD = portrait()[20:220, 124:324]  # The face fills the middle half.


def covered(boxes, x, y, side):
    return any(b.x <= x and b.y <= y and b.x + b.width >= x + side and b.y + b.height >= y + side for b in boxes)


@pytest.mark.parametrize("degrees", [0, 30, -50, 90, 150, 180])
def test_a_face_is_covered_at_any_angle(degrees):
    photo = np.pad(Image.fromarray(HEAD).rotate(degrees, Image.Resampling.BILINEAR), ((0, 30), (70, 0)))
    assert covered(find_faces(photo), 70 + 45, 45, 110)


def test_a_small_face_is_found_beside_a_large_one():
    photo = np.pad(HEAD, ((0, 0), (0, 80)))
    photo[:80, 200:] = Image.fromarray(HEAD).resize((80, 80))
    large, small = find_faces(photo)
    assert covered([large], 45, 45, 110)
    assert covered([small], 218, 18, 44)


def test_no_face_falls_between_tiles():
    for shift, size in [(150, 160), (190, 200), (100, 600)]:
        photo = np.pad(Image.fromarray(HEAD).resize((size, size)), ((0, 0), (shift, shift)))
        views = list(search._tiled(HogDetector(upsample=0), photo, 1, 0, side=384))
        assert len(views) > 2
        boxes = search.covers([each for view in views for each in view.scan()], photo.shape)
        assert covered(boxes, shift + size // 4, size // 4, size // 2)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (300, 3), (200, 200)])
def test_noise_of_any_shape_has_no_face(shape, rng, centerface):
    assert find_faces(rng.integers(0, 256, shape, dtype=np.uint8), detector_model=centerface) == []


def test_centerface_adds_what_the_others_miss(centerface):
    photo = np.pad(Image.fromarray(HEAD).resize((40, 40), Image.Resampling.BOX), ((30, 9), (55, 20)), "edge")
    assert find_faces(photo) == []
    assert covered(find_faces(photo, detector_model=centerface), 65, 40, 20)
    x, y, width, height = CenterFaceDetector(centerface)(np.dstack([portrait()[:230, :400]] * 3))[0].box
    assert abs(complex(x + width / 2, y + height / 2) - (224 + 118j)) < 10
    assert 85 < width < height < 135


def test_another_file_is_not_taken_for_centerface(tmp_path):
    (tmp_path / "junk.onnx").write_bytes(b"junk" * 9)
    for model, cause in [
        (tmp_path / "junk.onnx", "damaged"),
        (files("lbpcore") / "data/inverter.onnx", "not a CenterFace"),
    ]:
        with pytest.raises(ValueError, match=cause):
            find_faces(HEAD, detector_model=model)


def test_a_collage_of_twenty_lfw_faces_is_covered(lfw):
    paths = image_paths(lfw, read_people(lfw / "peopleDevTest.txt"))[::185][:20]
    images = [
        Image.fromarray(read_grey(path)).rotate(30 * (number % 3 - 1)).resize((93, 93))
        for number, path in enumerate(paths)
    ]
    boxes = find_faces(np.vstack([np.hstack(row) for row in np.split(np.array(images), 4)]))
    assert sum(covered(boxes, 93 * column + 27, 93 * row + 27, 40) for row, column in np.ndindex(4, 5)) >= 19
