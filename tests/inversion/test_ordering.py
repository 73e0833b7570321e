import io

import numpy as np
import pytest
from PIL import Image

from lbpcore import Pattern, lbp, recover_pattern


@pytest.mark.parametrize("border", ["edge", "reflect", "zero", "valid"])
@pytest.mark.parametrize("radius", [1, 2, 3])
def test_one_face_gives_away_its_key(radius, border, faces, rng):
    for face in faces[:25]:
        key = Pattern.square(radius, rng.permutation((2 * radius + 1) ** 2 - 1))
        assert recover_pattern(lbp(face, key, border)) == key


def test_the_type_and_layout_do_not_matter(faces):
    key = Pattern.square(2).rotated(5)
    assert recover_pattern(np.asfortranarray(lbp(faces[:3], key).astype(float))) == key
    assert recover_pattern(lbp(faces[0]).astype(np.uint64)) == Pattern.square()


def test_a_small_glyph_gives_the_right_key_or_none(rng):
    outcomes = set()
    for side in rng.integers(1, 9, 400):
        key = Pattern.square(1, rng.permutation(8))
        try:
            outcomes.add(recover_pattern(lbp(rng.integers(0, 4, (side, side)), key)) == key)
        except ValueError as error:
            outcomes.add(str(error))
    assert outcomes == {True, "the glyph is too flat or too small to tell its ordering: several fit"}


@pytest.mark.parametrize("radius", [1, 2, 3])
@pytest.mark.parametrize("image", [np.zeros((32, 32)), np.tile(np.arange(32), (32, 1))], ids=["flat", "ramp"])
def test_a_glyph_without_detail_is_too_flat(image, radius):
    with pytest.raises(ValueError, match="too flat"):
        recover_pattern(lbp(image, Pattern.square(radius)))


def test_what_no_ordering_fits_is_damaged(faces, rng):
    file = io.BytesIO()
    Image.fromarray(lbp(faces[0])).save(file, "JPEG", quality=95)
    for codes in (
        np.asarray(Image.open(file)),
        faces[0],
        rng.integers(0, 2**48, (32, 32)),
        lbp(faces[0], Pattern.circular()),
    ):
        with pytest.raises(ValueError, match="damaged"):
            recover_pattern(codes)
