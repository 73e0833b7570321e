"""Reading input files within a limit, and writing output files whole or not at all."""

import os
import re
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

if sys.platform != "win32":
    import fcntl

FilePath: TypeAlias = str | os.PathLike[str]

OWNER_ONLY = 0o600
_DRAFT_NAME = re.compile(r"\.lbpcore-[0-9a-f]{32}\.part")


def check_regular(path: FilePath) -> None:
    """Opening a named pipe would wait for ever."""
    mode = Path(path).stat().st_mode
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise ValueError(f"{path} is not a regular file")


def check_size(path: FilePath, max_bytes: int) -> None:
    if Path(path).stat().st_size > max_bytes:
        raise ValueError(f"{path} is larger than the limit of {max_bytes:,} bytes")


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Fails if an output is an input, under any name."""
    sources = set(map(_identity, inputs)) - {None}
    for output in outputs if sources else ():
        if _identity(output) in sources:
            raise ValueError(f"{output} is an input, and would be overwritten; name another output")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        return (status := path.stat()).st_dev, status.st_ino
    except OSError:
        return None


def read_limited(path: FilePath, max_bytes: int) -> bytes:
    """The file's contents. One past the limit is refused unread."""
    check_size(path, max_bytes)
    return Path(path).read_bytes()


@contextmanager
def atomic_write(path: FilePath, durable: bool = False, private: bool = False, tidy: bool = True) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` when the block ends, and vanishes if the block fails.

    Its folder is made if need be. A `durable` file is on the disk by then, for what users may have no other copy of.
    A `private` one is never readable by all users. `tidy` first calls `remove_dead_drafts`, which lists the folder, so
    a caller that writes many files there does that once itself.
    """
    target = Path(path).resolve()
    try:
        make_folder(target.parent, durable)
        if tidy:
            remove_dead_drafts(target.parent)
        earlier = target.stat() if target.is_file() else None
        with _locked_draft(target.parent, OWNER_ONLY if private or earlier else 0o666) as (draft, file):
            if earlier:
                _inherit_access(draft, earlier, private)
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
            if sys.platform == "win32":  # It renames no open file.
                file.close()
            draft.replace(target)
        if durable:
            sync_folder(target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error


def remove_dead_drafts(folder: Path) -> None:
    """Deletes the drafts that killed writers left. A living writer has a lock on its own, or on Windows has it open."""
    with suppress(OSError):
        for name in filter(_DRAFT_NAME.fullmatch, os.listdir(folder)):  # noqa: PTH208 (a Path for each is far slower)
            with suppress(OSError):
                _remove_unless_locked(folder / name)


def make_folder(folder: Path, durable: bool) -> None:
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for each in missing if durable else ():
        sync_folder(each.parent)


def sync_folder(folder: Path) -> None:
    """Puts the folder's list of names on the disk. Windows and some network file systems offer no way to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def create_file(path: FilePath, mode: int) -> BinaryIO:
    """A file that does not exist yet, with these permissions from its first moment."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))


@contextmanager
def _locked_draft(folder: Path, mode: int) -> Iterator[tuple[Path, BinaryIO]]:
    while True:
        draft = folder / f".lbpcore-{uuid.uuid4().hex}.part"
        try:
            with create_file(draft, mode) as file:
                if sys.platform != "win32":
                    with suppress(OSError):  # Where there are no locks, no other writer removes a draft either.
                        fcntl.flock(file, fcntl.LOCK_EX)
                if draft.exists():  # Until it was locked, another writer could take it for dead.
                    yield draft, file
                    return
        finally:
            draft.unlink(missing_ok=True)


def _remove_unless_locked(draft: Path) -> None:
    if sys.platform == "win32":
        draft.unlink()
    elif draft.is_file():
        with draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            draft.unlink()


def _inherit_access(draft: Path, earlier: os.stat_result, private: bool) -> None:
    """A file keeps its owner, group and permissions. A private one that was open to all becomes its owner's alone."""
    mode = stat.S_IMODE(earlier.st_mode)
    if sys.platform != "win32":
        for owner, group in ((-1, earlier.st_gid), (earlier.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    if private and (mode & stat.S_IRWXO or draft.stat().st_gid != earlier.st_gid):
        mode &= stat.S_IRWXU
    draft.chmod(mode)
