"""Drafts, and what reaches the disk."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lbpcore
from lbpcore.storage.files import atomic_write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and folders that can be synced")


def test_a_killed_writers_draft_goes_with_the_next_write_and_a_living_ones_stays(tmp_path):
    code = """if True:
        import sys
        from lbpcore.storage.files import atomic_write
        with atomic_write(sys.argv[1], private=True) as file:
            print(file.write(b"a removed person"), flush=True)
            sys.stdin.read()
    """
    command = [sys.executable, "-c", code, tmp_path / "gallery"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        (draft,) = tmp_path.iterdir()
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
        with atomic_write(tmp_path / "other"):
            pass
        assert draft.exists()
        writer.kill()
    with atomic_write(tmp_path / "other"):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["other"]


def test_writers_in_one_folder_never_take_each_others_drafts(tmp_path):
    def write(number):
        with atomic_write(tmp_path / str(number % 20)) as file:
            file.write(b"whole")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(600)))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"whole"] * 20


@pytest.mark.parametrize(
    "write", [lambda path: lbpcore.privacy.save_key(lbpcore.keygen(), path), lbpcore.Gallery().save]
)
def test_a_key_or_a_gallery_is_on_the_disk_with_its_folder(write, tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    write(path := tmp_path / "new" / "file")
    assert synced == [each.stat().st_ino for each in (tmp_path, path, path.parent)]
