"""Finding and reading input files, and writing output files whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def read_limited(path: FilePath, max_bytes: int) -> bytes:
    """The file's contents. One past the limit is refused unread."""
    if Path(path).stat().st_size > max_bytes:
        raise ValueError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    return Path(path).read_bytes()


@contextmanager
def atomic_write(path: FilePath, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends, and vanishes if the block fails.

    Its folder is made if need be. A `durable` one is on the disk by then, for what users may have no other copy of.
    """
    target = Path(path).resolve()
    draft = target.with_name(f".lbpcore-{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        with suppress(FileNotFoundError, NotADirectoryError):
            draft.unlink()


def find_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files with one of `suffixes` anywhere below `folder`, in order. Hidden files and folders are left out."""
    found = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        found += [path for path in paths if path.suffix.lower() in suffixes]
    if not found:
        raise ValueError(f"{folder} holds no {', '.join(suffixes)} files")
    return sorted(found)


def _raise(error: OSError) -> None:
    raise error
