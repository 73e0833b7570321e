import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lbpcore import CoupledDictionary, Pattern, deappear, invert, keygen, lbp, reappear, recover_pattern
from lbpcore.images.glyph_file import codes_of_colours

LEFT, RIGHT = np.s_[4:36, 4:36], np.s_[4:36, 44:76]
BOXES = [(4, 4, 32, 32), (44, 4, 32, 32)]


@pytest.fixture
def photo(faces):
    return np.hstack([np.pad(face, 4, constant_values=9) for face in faces[:2]])


def keys_read_from(png, radius):
    shown = imagecodecs.png_decode(png)
    return [recover_pattern(codes_of_colours(shown[part]) if radius == 2 else shown[part]) for part in (LEFT, RIGHT)]


@pytest.mark.parametrize("radius", [1, 2])
def test_the_ordering_follows_the_key_and_anyone_can_read_it(radius, photo):
    key, other = bytes(range(128, 160)), bytes(range(129, 161))
    first, second = keys_read_from(deappear(photo, key, BOXES, "glyph", radius=radius), radius)
    assert first == second == keys_read_from(deappear(photo[::-1], key, BOXES, "glyph", radius=radius), radius)[0]
    assert first != keys_read_from(deappear(photo, other, BOXES, "glyph", radius=radius), radius)[0]


def test_each_face_can_have_its_own_ordering(photo):
    first, second = keys_read_from(deappear(photo, keygen(), BOXES, "glyph", radius=2, per_face=True), 2)
    assert first != second


@pytest.mark.parametrize("method", ["direct", "neural"])
@pytest.mark.parametrize(("radius", "channels", "scale"), [(1, 1, 1), (2, 1, 1), (2, 2, 257), (1, 3, 257), (2, 4, 1)])
def test_the_inverted_face_is_pasted_back(radius, channels, scale, method, photo, faces):
    key, pattern = keygen(), Pattern.square(radius)
    given = (np.dstack([photo] * channels) * np.min_scalar_type(scale).type(scale)).squeeze()
    back = reappear(deappear(given, key, BOXES, "glyph", radius=radius, per_face=True), key, method=method)
    assert (back.shape, back.dtype) == (given.shape, given.dtype)
    assert_array_equal(back[:4], given[:4])
    expected = invert(lbp(faces[1], pattern), pattern, method=method)
    assert np.abs(np.atleast_3d(back)[*RIGHT, 0] / scale - expected).mean() < 0.1


def test_a_dictionary_inverts_glyphs_of_its_size(faces):
    key, model = keygen(), CoupledDictionary(n_atoms=30, random_state=0).fit(faces[:40])
    large = faces[99].repeat(3, axis=0).repeat(3, axis=1)
    back = reappear(deappear(large, key, (0, 0, 96, 96), "glyph", size=32, radius=2), key, model=model)
    assert_array_equal(back[1::3, 1::3], model.invert(lbp(faces[99])))
    with pytest.raises(ValueError, match="glyph is 96x96, but the dictionary inverts 32x32"):
        reappear(deappear(large, key, (0, 0, 96, 96), "glyph"), key, model=model)
    with pytest.raises(ValueError, match="cannot hold a glyph of size 32"):
        deappear(large, key, (0, 0, 20, 96), "glyph", size=32)


def test_overlapping_boxes_make_one_glyph_and_a_wrong_key_is_refused(photo):
    key = keygen()
    png = deappear(photo, key, [(4, 4, 20, 32), (30, 4, 6, 6), (20, 10, 12, 26)], "glyph")
    assert_array_equal(lbp(reappear(png, key)[LEFT]), lbp(photo[LEFT]))
    with pytest.raises(ValueError, match="the key is wrong"):
        reappear(png, keygen())
