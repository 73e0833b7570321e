"""The original of a JPEG or a video, sealed in a file beside the copy that is shared."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from lbpcore.storage.files import FilePath, atomic_write, check_not_inputs
from lbpcore.storage.keys import Key, key_bytes
from lbpcore.storage.sealed_file import CHUNK_BYTES, SEALED, sealed_chunks, unsealed_chunks

_SUFFIX_BYTES = 16  # The contents start with the original's suffix, padded with spaces.
_PLAIN_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,15}")


def sealed_beside(copy: Path) -> Path:
    return copy.with_name(copy.name + SEALED)


@contextmanager
def shared_copy(original: Path, target: Path, key: bytes | None, tidy: bool = True) -> Iterator[BinaryIO]:
    """A draft of `target`. With a key, the sealed original is on the disk before that draft takes its place."""
    with atomic_write(target, durable=True, tidy=tidy) as draft:
        yield draft
        if key is not None:
            draft.flush()  # A full disk should not leave a sealed file without its copy.
            suffix = original.suffix if _PLAIN_SUFFIX.fullmatch(original.suffix) else ""
            with original.open("rb") as source, atomic_write(sealed_beside(target), durable=True, tidy=False) as file:
                parts = chain([suffix.ljust(_SUFFIX_BYTES).encode()], iter(partial(source.read, CHUNK_BYTES), b""))
                file.writelines(sealed_chunks(parts, key, "original"))


def original_suffix(sealed: FilePath, key: bytes) -> str:
    suffix = next(unsealed_chunks(sealed, key, "original"))[:_SUFFIX_BYTES].decode(errors="replace").strip()
    return suffix if _PLAIN_SUFFIX.fullmatch(suffix) else ""


def reappear_file(sealed: FilePath, key: Key, output: FilePath) -> None:
    """Write the original of a JPEG or a video, byte for byte, from the ".sealed" file that was written beside it.

    A wrong key, and a file that is cut or changed, are each a ValueError, and nothing is written then.
    """
    check_not_inputs([Path(output)], [Path(sealed)])
    chunks = unsealed_chunks(sealed, key_bytes(key), "original")
    first = next(chunks)[_SUFFIX_BYTES:]
    with atomic_write(output, durable=True) as file:
        file.writelines(chain([first], chunks))
