"""Authenticated encryption of a record, for sealed photos and sealed files alike."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import ciphers

from lbpcore.storage.keys import derive

_TAG_BYTES = 16
_PART_BYTES = 2**20  # The library's one-call AESGCM refuses 2 GiB, so a record goes in parts.


def new_salt() -> bytes:
    return secrets.token_bytes(32)


def parts(data: bytes | memoryview, size: int = _PART_BYTES) -> Iterator[memoryview]:
    return (memoryview(data)[first : first + size] for first in range(0, len(data), size))


def _key_check(key: bytes, salt: bytes) -> bytes:
    return derive(key, "key check", salt, 16)


@dataclass(frozen=True)
class Cipher:
    """AES-256-GCM for one record, under a secret that comes from the key, the record's salt and its purpose."""

    key: bytes = field(repr=False)
    salt: bytes
    nonce: bytes
    check: bytes
    """It tells a wrong key from damage. Being salted, it does not show which files share a key."""

    @classmethod
    def for_new_record(cls, key: bytes, salt: bytes) -> Self:
        return cls(key, salt, secrets.token_bytes(12), _key_check(key, salt))

    def encrypt(self, purpose: str, header: bytes, contents: bytes) -> bytes:
        """The header, the ciphertext, and a tag that covers both."""
        cipher = ciphers.Cipher(self._aes(purpose), ciphers.modes.GCM(self.nonce)).encryptor()
        cipher.authenticate_additional_data(header)
        return b"".join([header, *map(cipher.update, parts(contents)), cipher.finalize(), cipher.tag])

    def decrypt(self, name: str, purpose: str, record: bytes, header_bytes: int) -> bytes:
        view = memoryview(record)
        try:
            if len(record) < header_bytes + _TAG_BYTES:
                raise InvalidTag
            cipher = ciphers.Cipher(self._aes(purpose), ciphers.modes.GCM(self.nonce, record[-_TAG_BYTES:])).decryptor()
            cipher.authenticate_additional_data(view[:header_bytes])
            return b"".join([*map(cipher.update, parts(view[header_bytes:-_TAG_BYTES])), cipher.finalize()])
        except InvalidTag:
            if not secrets.compare_digest(self.check, _key_check(self.key, self.salt)):
                raise ValueError(f"the key is wrong for {name}") from None
            raise ValueError(f"{name} is damaged: its payload is not as it was written") from None

    def _aes(self, purpose: str) -> ciphers.algorithms.AES:
        return ciphers.algorithms.AES(derive(self.key, f"{purpose} cipher", self.salt))
