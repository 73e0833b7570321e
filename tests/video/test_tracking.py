import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import lbpcore
from lbpcore.faces import Face, YuNetDetector
from lbpcore.video import find_tracks
from reference.video import FACE, HEAD, is_covered, read_clip, scene, write_clip


@pytest.fixture
def hidden(tmp_path):
    def hide(frames, **options):
        clip = write_clip(tmp_path / "in.mp4", frames)
        tracks = lbpcore.deappear_video(clip, tmp_path / "out.mp4", None, **options)
        return read_clip(tmp_path / "out.mp4")[0], tracks

    return hide


def marked(frame, x, y):
    """With a place noted in the grey levels of two corners, for `by_mark`."""
    frame = frame.copy()
    frame[-8:, :8], frame[-8:, -8:] = x, y
    return frame


def by_mark(grey):
    """A detector that sees a face only in the frames that are marked."""
    x, y = grey[-2, [1, -2]].tolist()
    return [Face((x + FACE[0], y + FACE[1] + 8, FACE[2], FACE[3] - 8))] if x > 10 else []


def test_a_face_is_covered_as_it_enters_and_as_it_leaves(hidden):
    places = range(-70, 250, 10)
    frames, _ = hidden([scene((x, 20)) for x in places])
    assert [x for x, frame in zip(places, frames, strict=True) if not is_covered(frame, x, 20)] == []


@pytest.mark.parametrize("seen", [{0}, {29}, {14}, {2, 27}])
def test_a_face_stays_covered_before_and_after_the_frames_in_which_it_is_seen(hidden, seen):
    places = [(20 + 5 * index, 15 + round(12 * np.sin(index / 3))) for index in range(30)]
    frames = [marked(scene(place), *(place if index in seen else (0, 0))) for index, place in enumerate(places)]
    covered, _ = hidden(frames, detector=by_mark)
    assert all(is_covered(frame, *place) for frame, place in zip(covered, places, strict=True))
    assert not is_covered(covered[-1], *places[0])


def test_a_face_in_a_single_frame_between_two_cuts_is_covered(hidden):
    frames, _ = hidden([*[scene()] * 2, scene((90, 20), seed=1), *[scene(seed=2)] * 2])
    assert [is_covered(frame, 90, 20) for frame in frames] == [False, False, True, False, False]


def test_tracks_are_numbered_from_the_left_and_one_can_be_kept(hidden):
    frames, tracks = hidden([scene((10 + step, 20), (160 - step, 30)) for step in range(8)], keep=[2])
    assert [track[:3] for track in tracks] == [(1, 0, 7), (2, 0, 7)]
    for step, frame in enumerate(frames):
        assert (is_covered(frame, 10 + step, 20), is_covered(frame, 160 - step, 30)) == (True, False)


def test_a_kept_track_ends_at_a_cut(hidden):
    frames, tracks = hidden([scene((90, 20), seed=index // 4) for index in range(8)], keep=[1])
    assert len(tracks) == 2
    assert [is_covered(frame, 90, 20) for frame in frames] == [False] * 4 + [True] * 4


def test_a_kept_track_ends_where_the_face_changes_before_the_same_backdrop(hidden):
    other = np.asarray(Image.fromarray(HEAD).rotate(14, Image.Resampling.BILINEAR, fillcolor=140))[:, ::-1]
    frames, _ = hidden([scene((90, 20, HEAD if index < 4 else other)) for index in range(8)], keep=[1])
    assert [is_covered(frame, 90, 20) for frame in frames] == [False] * 4 + [True] * 4


@pytest.mark.parametrize("turns_back", [False, True])
def test_a_kept_track_ends_at_a_crossing(hidden, turns_back):
    offsets = [abs(each) if turns_back else each for each in range(80, -81, -8)]
    frames, _ = hidden([scene((88 - each, 20), (88 + each, 24)) for each in offsets], keep=[1])
    assert not is_covered(frames[0], 8, 20)
    assert all(is_covered(frame, 88 + each, 24) for frame, each in zip(frames, offsets, strict=True))
    assert all(is_covered(frame, 88 - each, 20) for frame, each in zip(frames[10:], offsets[10:], strict=True))


def test_tracks_do_not_depend_on_the_threads(tmp_path, yunet_file):
    clip = write_clip(tmp_path / "in.mp4", [scene((4 * step, 20)) for step in range(34)])
    one, three = (find_tracks(clip, detector=YuNetDetector(yunet_file), n_threads=count) for count in (1, 3))
    assert len(one) == 1
    assert_array_equal(one.steps, three.steps)


def test_no_face_and_a_wrong_number_are_errors_that_write_nothing(hidden, tmp_path):
    with pytest.raises(ValueError, match="no face was found"):
        hidden([scene()] * 2)
    with pytest.raises(ValueError, match="there is no track 2, as the number found is 1"):
        hidden([scene((90, 20))] * 2, keep=[2])
    assert [path.name for path in tmp_path.iterdir()] == ["in.mp4"]
