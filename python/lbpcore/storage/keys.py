"""Keys, their files, and the secrets that come from them."""

import os
import re
import secrets
from pathlib import Path
from typing import TypeAlias

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from lbpcore.storage.files import OWNER_ONLY, FilePath, create_file, make_folder, sync_folder

Key: TypeAlias = bytes | FilePath
"""What `keygen` returned, a key file, or that file's contents."""

_KEY_BYTES = 32
_PREFIX = "lbpcore-key-1:"
_MAX_FILE_BYTES = 4096


def keygen() -> bytes:
    """A new random key. Whoever has it can bring hidden faces back and open sealed files, and without it nobody can."""
    return secrets.token_bytes(_KEY_BYTES)


def save_key(key: bytes, path: FilePath) -> None:
    """Write a key file that only its owner can read. An existing file is never replaced."""
    line = f"{_PREFIX}{key_bytes(key).hex()}\n"
    make_folder(folder := Path(path).absolute().parent, durable=True)
    with create_file(path, OWNER_ONLY) as file:
        try:
            file.write(line.encode())
            file.flush()
            os.fsync(file.fileno())
        except BaseException:
            Path(path).unlink()
            raise
    sync_folder(folder)


def key_bytes(key: Key) -> bytes:
    """No error quotes `key`, as what was meant for a file's name can be the key itself."""
    if isinstance(key, str | os.PathLike):
        try:
            with Path(key).open("rb") as file:
                key = file.read(_MAX_FILE_BYTES)
        except OSError as error:
            raise ValueError(f"the key file cannot be read: {error.strerror}") from None
    if not isinstance(key, bytes | bytearray):
        raise TypeError(f"key must be bytes from keygen or the path of a key file, not {type(key).__name__}")
    if len(key) == _KEY_BYTES and not key.isascii():  # Random bytes all but never pass for text, as a password does.
        return bytes(key)
    text = "".join(key.decode("utf-8-sig", "replace").split()).lower()
    if not (found := re.fullmatch(f"{_PREFIX}([0-9a-f]{{{2 * _KEY_BYTES}}})", text)):
        raise ValueError(
            f"the key is damaged, or is not one from keygen: a key file is UTF-8 text that holds '{_PREFIX}' and "
            f"{2 * _KEY_BYTES} hexadecimal digits, and a password will not do"
        )
    return bytes.fromhex(found[1])


def optional_key(key: Key | None) -> bytes | None:
    return None if key is None else key_bytes(key)


def derive(key: bytes, label: str, salt: bytes = b"", length: int = 32) -> bytes:
    """A secret for one purpose. It tells nothing of the key, or of the secrets under other labels and salts."""
    return HKDF(SHA256(), length, salt, f"lbpcore 1 {label}".encode()).derive(key)
