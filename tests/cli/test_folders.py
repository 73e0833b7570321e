"""Every file in a folder is accounted for, and a batch can be run again."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from lbpcore.experiments.demo import portrait
from reference.formats import WRITERS, pillow_file

RGB = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
HIDE = ("--key", "key", "--only-boxes", "--box", "0,0,9,9")


@pytest.fixture(autouse=True)
def _key(cli, _in_scratch_folder):
    cli("keygen", "key")
    Path("in").mkdir()


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_every_format_is_read_and_so_is_a_photo_with_no_suffix(cli):
    for name, writer in WRITERS.items():
        Path(f"in/a.{name.upper()}").write_bytes(writer.write(RGB))
    Path("in/IMG_1").write_bytes(pillow_file(RGB, "PNG"))
    assert cli("features", "in", "-o", "f.npz").errors == []
    with np.load("f.npz") as saved:
        assert len(saved["files"]) == len(WRITERS) + 1
        assert np.ptp(saved["histograms"], axis=0).max() == 0


@pytest.mark.parametrize(
    "command", [("deappear", "-o", "out", *HIDE), ("encode", "-o", "out"), ("pack", "-o", "a.npy")]
)
def test_photos_and_videos_that_are_not_done_are_named_and_the_rest_counted(command, cli, write):
    write("in/a.png", RGB)
    write("in/.secret.jpg", RGB)
    write("in/.cache/b.png", RGB)
    for name in ("b.raf", "c.hif", "d.MP4", "e.psd", "notes.txt", ".DS_Store", "._a.png"):
        Path("in", name).write_bytes(bytes(64))
    Path("in/clip").write_bytes(b"\x1a\x45\xdf\xa3" + bytes(64))
    result = cli(*command, "in")
    assert result.status == 1
    assert sorted(line.split()[1] for line in result.errors) == [
        "in/b.raf",
        "in/c.hif",
        "in/clip",
        "in/d.MP4",
        "in/e.psd",
    ]
    for note in ("in/.secret.jpg, which is hidden", "in/.cache, which is hidden", "3 other files"):
        assert note in result.out


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes")
def test_a_pipe_and_broken_links_are_named_and_never_waited_for(cli, write):
    write("in/a.png", RGB)
    for name in ("in/b.jpg", "in/c", "d.npy"):
        os.mkfifo(name)
    Path("in/e.png").symlink_to("nowhere")
    Path("in/f.png").symlink_to("f.png")
    result = cli("encode", "in", "d.npy", "-o", "out")
    assert sorted(line.split()[1].rstrip(":") for line in result.errors) == [
        "d.npy",
        "in/b.jpg",
        "in/c",
        "in/e.png",
        "in/f.png",
    ]
    assert names_in("out/in") == ["a.png"]
    for command in (("invert", "d.npy"), ("verify", "in/b.jpg", "in/a.png"), ("enroll", "--gallery", "d.npy")):
        assert "not a regular file" in cli(*command).errors[0]


@pytest.mark.parametrize(
    ("before", "command"),
    [
        (None, ("encode", "in")),
        (None, ("deappear", "in", *HIDE, "--preview", "previews")),
        (("encode", "in"), ("invert", "made")),
        (("deappear", "in", *HIDE), ("reappear", "made", "--key", "key")),
    ],
)
def test_a_half_finished_batch_is_finished(before, command, cli, write):
    for name in "abc":
        write(f"in/{name}.jpg", RGB)
    if before:
        cli(*before, "-o", "made")
    cli(*command, "-o", "out")
    Path("out/b.png").unlink()
    Path("out/a.png").write_text("left alone")
    Path(f"out/.lbpcore-{'0' * 32}.part").touch()
    result = cli(*command, "-o", "out", "--skip-existing", "--json")
    assert (result.status, result.errors) == (0, [])
    report = json.loads(result.out)
    assert ([each["output"] for each in report["written"]], len(report["skipped"]["existing"])) == (["out/b.png"], 2)
    assert (names_in("out"), Path("out/a.png").read_text()) == (["a.png", "b.png", "c.png"], "left alone")
    assert cli(*command, "-o", "out", "--skip-existing").status == 0
    assert cli(*command, "-o", "out", "--skip-existing", "--force").status == 2


@pytest.mark.parametrize(
    "command",
    [("encode", "-o", "in"), ("deappear", "-o", "in", *HIDE), ("deappear", "-o", "out", "--preview", "in", *HIDE)],
)
def test_results_among_the_inputs_never_become_inputs(command, cli, write):
    for name in ("a.jpg", "b.jpg", "b.png"):
        write(f"in/{name}", RGB)
    own = Path("in/b.png").read_bytes()
    for again in ((), ("--force",), ("--skip-existing",)):
        assert cli(*command, "in", *again).status == 0
        assert names_in("in") == ["a.jpg", "a.png", "b.jpg", "b.jpg.png", "b.png", "b.png.png"]
    assert Path("in/b.png").read_bytes() == own


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_sigterm_ends_a_batch_with_one_line_and_no_draft(write):
    for number in range(200):
        write(f"in/{number}.jpg", portrait())
    command = [sys.executable, "-m", "lbpcore", "deappear", "in", "--key", "key", "-o", "out", "--threads", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(Path().glob("out/*.png")):
            time.sleep(0.01)
        process.terminate()
        assert process.stderr.read() == "lbpcore: terminated\n"  # It ends only when the workers have too.
    assert process.returncode == 143
    assert not list(Path("out").glob(".*"))
