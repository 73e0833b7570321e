"""A whole file under a key. docs/audit.md gives its layout."""

import struct
from pathlib import Path

from lbpcore._runtime import require_memory
from lbpcore.storage.cipher import Cipher, new_salt
from lbpcore.storage.files import FilePath, check_regular

_MAGIC = b"LBPSEAL\n"
_FORMAT = 1
_HEADER = struct.Struct(">8sB32s12s16s")  # The magic, format, salt, nonce and key check.
_PURPOSE = "file"


def is_sealed(path: FilePath) -> bool:
    check_regular(path)
    with Path(path).open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def seal(contents: bytes, key: bytes) -> bytes:
    cipher = Cipher.for_new_record(key, new_salt())
    return cipher.encrypt(_PURPOSE, _HEADER.pack(_MAGIC, _FORMAT, cipher.salt, cipher.nonce, cipher.check), contents)


def read_sealed(path: FilePath, key: bytes | None) -> bytes:
    if key is None:
        raise ValueError(f"{path} is sealed; give its key, as --key or `key`")
    require_memory(3 * Path(path).stat().st_size, f"opening {path}")
    if len(record := Path(path).read_bytes()) < _HEADER.size:
        raise ValueError(f"{path} is damaged: it ends too soon")
    _, version, salt, nonce, check = _HEADER.unpack_from(record)
    if version > _FORMAT:
        raise ValueError(f"{path} has format {version}, and this lbpcore reads up to {_FORMAT}; upgrade it")
    return Cipher(key, salt, nonce, check).decrypt(str(path), _PURPOSE, record, _HEADER.size)
