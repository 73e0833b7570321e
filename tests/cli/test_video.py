import json
import os
import struct
import tracemalloc
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from lbpcore.images import video
from reference.video import is_covered, read_clip, read_sound, scene, write_clip

BOX = ("--only-boxes", "--box", "16,8,32,16")
FRAMES = [scene(seed=seed, shape=(48, 64)) for seed in range(40)]
SOUNDS = {".mp4": "aac", ".mov": "pcm_s16le", ".mkv": "flac", ".webm": "libopus", ".gif": None}


@pytest.fixture(autouse=True)
def _key(cli, _in_scratch_folder):
    assert cli("keygen", ".key").status == 0


@pytest.fixture
def hide(cli):
    def run(source, target, *options):
        assert cli("deappear", source, "--key", ".key", "-o", target, *(options or BOX)).errors == []
        return Path(target)

    return run


def assert_only_the_box_differs(frames, originals, box=np.s_[8:24, 16:48]):
    expected = np.array(originals)
    expected[:, box[0], box[1]] = 128
    assert np.abs(frames - expected.astype(int)).mean(axis=(1, 2, 3)).max() < 5


@pytest.mark.parametrize("own_kind", [True, False])
@pytest.mark.parametrize("suffix", SOUNDS)
def test_each_kind_keeps_its_uneven_timing_and_its_sound_and_comes_back(cli, hide, suffix, own_kind):
    times = [0, 40, 60, 500, 540, 700]
    source = write_clip(Path(f"in{suffix}"), FRAMES[:6], times, SOUNDS[suffix])
    target = hide(source, f"out{suffix if own_kind else '.mp4'}")
    (frames, shown), (originals, expected) = read_clip(target), read_clip(source)
    assert shown == expected
    assert np.diff(shown).tolist() == np.diff(times).tolist()
    assert_only_the_box_differs(frames, originals)
    if SOUNDS[suffix] and own_kind:
        assert_array_equal(read_sound(target), read_sound(source))
    elif SOUNDS[suffix]:
        assert read_sound(target)[2000:30_000].std() == pytest.approx(0.5 / np.sqrt(2), rel=0.05)
    target.write_bytes(b"the copy was treated badly")
    assert cli("reappear", f"{target}.sealed", "--key", ".key", "-o", f"back{suffix}").errors == []
    assert Path(f"back{suffix}").read_bytes() == source.read_bytes()


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotated_video_is_searched_and_boxed_as_it_is_displayed(hide, degrees):
    stored = np.rot90(scene((150, 30)), -degrees // 90)
    source = write_clip(Path("in.mp4"), [stored] * 2, prepare=lambda _, stream: stream.set_display_rotation(degrees))
    target = hide(source, "out.mp4", "--box", "0,0,80,80")
    with av.open(target) as container:
        assert next(container.decode(video=0)).rotation % 360 == degrees
    shown = np.rot90(read_clip(target)[0][1], degrees // 90)
    assert [is_covered(shown, *place) for place in ((150, 30), (0, 0), (60, 40))] == [True, True, False]


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_nothing_but_pictures_and_sound_is_copied(hide, suffix):
    def prepare(container, stream):
        container.metadata.update(location="+48.8577+002.2950/", title="secret", creation_time="2020-02-02T02:02:02Z")
        for each in container.streams:
            each.metadata.update(title="secret", handler_name="secret")
        other = container.add_stream("mjpeg", 25)
        other.codec_context.width, other.codec_context.height, other.codec_context.pix_fmt = 64, 48, "yuvj420p"
        container.mux([*other.encode(av.VideoFrame.from_ndarray(FRAMES[0].copy(), "rgb24")), *other.encode(None)])

    source = write_clip(Path(f"in{suffix}"), FRAMES[:4], sound="aac", prepare=prepare)
    assert b"secret" in source.read_bytes()
    for name, options, kinds in (("a", [], ["video", "audio"]), ("b", ["--no-audio"], ["video"])):
        with av.open(target := hide(source, name + suffix, *BOX, *options)) as container:
            assert [stream.type for stream in container.streams] == kinds
            tags = [container.metadata, *(stream.metadata for stream in container.streams)]
        assert not any(word in str(tags) for word in ("48.85", "2020", "secret"))
        assert b"secret" not in target.read_bytes()


def test_a_tag_that_is_not_utf_8_is_no_obstacle(hide):
    source = write_clip(Path("in.mkv"), FRAMES[:2], prepare=lambda file, _: file.metadata.update(title="caf?"))
    source.write_bytes(source.read_bytes().replace(b"caf?", b"caf\xe9"))
    assert len(read_clip(hide(source, "out.mkv"))[0]) == 2


def test_the_output_depends_on_no_covered_pixel(hide):
    other = np.array(FRAMES[:3])
    other[:, 8:24, 16:48] = 0
    for name, frames in (("a", FRAMES[:3]), ("b", other)):
        images = [Image.fromarray(frame[..., 0]) for frame in frames]
        images[0].save(f"{name}.gif", save_all=True, append_images=images[1:], duration=50)
    for suffix in (".mp4", ".gif"):
        assert hide("a.gif", f"a2{suffix}").read_bytes() == hide("b.gif", f"b2{suffix}").read_bytes()


@pytest.mark.parametrize("pixel_format", ["yuv420p10le", "yuvj420p", "yuv444p"])
def test_colours_and_depth_survive(hide, pixel_format):
    def prepare(_, stream):
        stream.codec_context.color_primaries, stream.codec_context.color_trc = 9, 18

    frames = [np.full((48, 64, 3), colour, np.uint8) for colour in ((200, 30, 40), (10, 10, 10), (20, 240, 250))]
    target = hide(write_clip(Path("in.mp4"), frames, pixel_format=pixel_format, prepare=prepare), "out.mp4")
    assert_only_the_box_differs(read_clip(target)[0], frames)
    with av.open(target) as container:
        first = next(container.decode(video=0))
    assert (first.format.name.endswith("10le"), first.color_trc) == (pixel_format.endswith("10le"), 18)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_wide_pixels_stay_wide(hide, suffix):
    def prepare(_, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    with av.open(hide(write_clip(Path(f"in{suffix}"), FRAMES[:2], prepare=prepare), f"out{suffix}")) as container:
        assert float(container.streams.video[0].sample_aspect_ratio) == pytest.approx(4 / 3)


def test_odd_sides_gain_a_pixel(hide):
    source = write_clip(Path("in.gif"), [frame[:47, :63] for frame in FRAMES[:2]])
    assert_only_the_box_differs(read_clip(hide(source, "out.mp4"))[0][:, :47, :63], read_clip(source)[0])


def test_a_folder_of_photos_and_videos_is_hidden_resumed_and_restored(cli, write):
    write("in/a.jpg", FRAMES[0])
    write_clip(Path("in/a.mov"), FRAMES[:2])
    command = "deappear", "in", "--key", ".key", "-o", "out", "--format", "jpeg", "--format", "mp4", *BOX
    assert cli(*command).errors == []
    assert len(list(Path("out").iterdir())) == 4
    assert all("exists" in line for line in cli(*command).errors[:2])
    assert cli(*command, "--skip-existing").status == 0
    assert cli("reappear", "out", "--key", ".key", "-o", "back").errors == []
    contents = [sorted(path.read_bytes() for path in Path(folder).iterdir()) for folder in ("in", "back")]
    assert contents[0] == contents[1]


def test_the_command_lists_tracks_and_keeps_one(cli):
    write_clip(Path("in.mp4"), [scene((10, 20), (160, 30))] * 3)
    result = cli("deappear", "in.mp4", "--no-key", "-o", "out.mp4", "--keep", "1", "--preview", "seen.mp4", "--json")
    (report,) = json.loads(result.out)["written"]
    assert [(track["track"], track["frames"]) for track in report["tracks"]] == [(1, [0, 2]), (2, [0, 2])]
    frame = read_clip("out.mp4")[0][1]
    assert (is_covered(frame, 10, 20), is_covered(frame, 160, 30)) == (False, True)
    assert sorted(path.name for path in Path().iterdir()) == [".key", "in.mp4", "out.mp4", "seen.mp4"]


def assert_refused(cli, name, cause):
    before = sorted(Path().iterdir())
    result = cli("deappear", name, "--key", ".key", "-o", "out.mp4", *BOX)
    (line,) = result.errors
    assert (result.status, str(name) in line, cause in line) == (1, True, True), line
    assert sorted(Path().iterdir()) == before


@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("name", ["a.mp4", "fast.mp4", "a.mkv", "a.webm", "a.gif"])
def test_a_cut_video_gets_one_line_and_no_output(cli, name, share):
    options = {"movflags": "faststart"} if name == "fast.mp4" else {}
    whole = write_clip(Path(name), FRAMES, **options).read_bytes()
    Path(name).write_bytes(whole[: int(share * len(whole))])
    assert_refused(cli, name, "")


def test_a_damaged_video_gets_one_line_and_no_output(cli):
    data = bytearray(write_clip(Path("a.mp4"), FRAMES).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
    Path("a.mp4").write_bytes(data)
    assert_refused(cli, "a.mp4", "damaged")


def test_an_endless_video_is_refused(cli, monkeypatch):
    write_clip(Path("days.mkv"), FRAMES[:2], [0, 10**8])
    assert_refused(cli, "days.mkv", "limit of 24 hours")
    if hasattr(os, "mkfifo"):
        os.mkfifo("pipe.mp4")
        assert_refused(cli, "pipe.mp4", "not a regular file")
    data = write_clip(Path("huge.gif"), FRAMES[:2]).read_bytes()
    Path("huge.gif").write_bytes(data[:6] + struct.pack("<2H", 9000, 9000) + data[10:])
    assert_refused(cli, "huge.gif", "larger than the limit")
    monkeypatch.setattr(video, "MAX_FRAMES", 20)
    assert_refused(cli, write_clip(Path("long.webm"), FRAMES), "limit of 20 frames")


def test_a_playlist_is_not_followed(cli):
    write_clip(Path("other.mp4"), FRAMES[:2])
    Path("list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    assert_refused(cli, "list.mp4", "is no MP4")


def test_memory_does_not_grow_with_the_length(hide):
    def peak(count):
        source = write_clip(Path(f"{count}.mp4"), [scene()] * count)
        tracemalloc.start()
        hide(source, f"out{count}.mp4", *BOX, "--threads", "1")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) + 300 * scene().nbytes / 20 > peak(400)
