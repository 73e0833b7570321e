"""Faces that are kept, margins, and the soft style."""

import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from lbpcore import Rectangle, deappear, keygen, reappear
from lbpcore.experiments.demo import portrait
from lbpcore.faces import detect
from lbpcore.privacy import find_faces
from lbpcore.privacy.covers import find_covers

KEY = keygen()
ROW = np.pad(np.tile(portrait()[40:200, 175:275], (1, 3)), 60)
MIDDLES = [np.s_[110:190, 70 + 100 * index : 150 + 100 * index] for index in range(3)]
box = st.tuples(st.integers(0, 50), st.integers(0, 40), st.integers(3, 25), st.integers(3, 25))


def mask_of(boxes, shape=(50, 60)):
    mask = np.zeros(shape, bool)
    for each in boxes:
        mask[each.slices] = True
    return mask


def shown(png):
    return imagecodecs.png_decode(png)


@given(st.lists(box, min_size=2, max_size=5), st.floats(0, 1))
def test_a_margin_gives_way_and_a_faces_own_box_never_does(boxes, margin):
    photo, settings = np.zeros((50, 60), np.uint8), {"detector": lambda _: boxes, "margin": margin}
    kept, *others = find_covers(photo, [settings["detector"]], margin, 1)
    own = mask_of(cover.face for cover in others)
    expected = mask_of(cover.whole for cover in others) & ~mask_of([kept.head]) | own
    assert_array_equal(mask_of(find_faces(photo, keep=[1], **settings)), expected)


@pytest.mark.parametrize("options", [{}, {"style": "soft"}, {"scheme": "glyph"}])
def test_a_kept_face_stays_visible_however_it_is_named(options, yunet_file, monkeypatch):
    monkeypatch.setenv("LBPCORE_YUNET", str(yunet_file))
    middle = sorted(detect(ROW), key=lambda face: face.box)[1]
    for keep in (2, [middle], middle.box, [find_faces(ROW)[1]], [(140, 60, 140, 170)]):
        output = shown(deappear(ROW, KEY, keep=keep, **options))
        assert_array_equal(output[MIDDLES[1]], ROW[MIDDLES[1]])
        assert all(np.mean(output[face] == ROW[face]) < 0.05 for face in MIDDLES[::2])


def test_a_box_around_several_faces_keeps_one_and_keeping_all_hides_nothing():
    output = shown(deappear(ROW, KEY, keep=[(0, 0, 420, 280)]))
    assert sum((output[face] == 128).all() for face in MIDDLES) == 2
    png = deappear(ROW, KEY, keep=[1, 2, 3])
    assert_array_equal(shown(png), ROW)
    assert_array_equal(reappear(png, KEY), ROW)
    with pytest.raises(ValueError, match="no face 4, as the number found is 3"):
        deappear(ROW, KEY, keep=[4])


def test_given_boxes_never_give_way():
    boxes = [Rectangle(0, 0, 30, 30), Rectangle(20, 0, 30, 30)]
    assert_array_equal(
        shown(deappear(np.zeros((50, 60), np.uint8), KEY, boxes, keep=[boxes[1]])) > 0, mask_of(boxes[:1])
    )


@settings(max_examples=60)
@given(
    st.integers(1, 4),
    st.sampled_from([np.uint8, np.uint16]),
    st.lists(box | st.just((0, 0, 60, 50)), min_size=1, max_size=4),
)
def test_the_soft_fill_depends_on_nothing_in_the_boxes_and_the_key_restores_all(channels, dtype, boxes):
    first, other = np.random.default_rng(0).integers(0, np.iinfo(dtype).max + 1, (2, 50, 60, channels), dtype)
    inside = mask_of(Rectangle(*each) for each in boxes)[..., None]
    pngs = [deappear(photo, KEY, boxes, style="soft") for photo in (first, np.where(inside, other, first))]
    assert len(pngs[0]) == len(pngs[1])
    assert_array_equal(shown(pngs[0]), shown(pngs[1]))
    assert_array_equal(np.where(inside, first, np.atleast_3d(shown(pngs[0]))), first)
    assert_array_equal(np.atleast_3d(reappear(pngs[0], KEY)), first)


def test_the_soft_fill_meets_its_surroundings_at_the_corners_and_is_an_oval_within():
    photo = np.tile(np.linspace(20, 80, 200).astype(np.uint8), (200, 1))
    output = shown(deappear(photo, KEY, (50, 50, 100, 100), style="soft")).astype(int)
    assert np.abs(output - photo)[[50, 50, 149, 149], [50, 149, 50, 149]].max() <= 5
    assert output[100, 100] > photo[100, 100] + 50
    assert np.abs(np.diff(output)).max() <= 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"style": "blur"}, "can be undone"),
        ({"style": "soft", "scheme": "glyph"}, "belongs to the sealed"),
        ({"margin": -1}, "from 0 to 10"),
        ({"margin": 1, "boxes": (0, 0, 5, 5)}, "has no use"),
        ({"keep": [0]}, "at least 1"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        deappear(ROW[60:220, 60:160], KEY, **arguments)
