"""Whether a fit works on all its samples at once, or on blocks, and of what size."""

import mmap
import re
from typing import TypeAlias

from lbpcore._arguments import real_number
from lbpcore._core import MemoryNeeds
from lbpcore._dask import is_dask
from lbpcore._runtime import require_memory

MemoryLimit: TypeAlias = int | str | None
"""Bytes, or text such as "2GB" or "500 MiB"."""

_MAPPED_LIMIT = 2**30
_USUAL_BLOCK_BYTES = 2**29
_LEAST_BLOCK = 32


def limit_in_bytes(limit: MemoryLimit) -> int | None:
    if isinstance(limit, str):
        if not (found := re.fullmatch(r"\s*(\d+\.?\d*(?:e\d+)?)\s*(?:([kmgt])(i?))?b?\s*", limit.lower())):
            raise ValueError(f"memory_limit={limit!r} must be a size such as '2GB' or '500 MiB'")
        size = float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2] or " ")
    elif limit is None:
        return None
    else:
        size = real_number("memory_limit", limit)
    if not 1 <= size < 2**62:
        raise ValueError(f"memory_limit={limit!r} must be at least one byte, and finite")
    return int(size)


def block_rows(
    samples: object, needs: MemoryNeeds, memory_limit: MemoryLimit, purpose: str, obstacle: str = ""
) -> int | None:
    """The rows of a block, or None to take them all at once. What fits neither way is a MemoryError with its size.

    `obstacle` is what rules blocks out, if anything does.
    """
    limit, spread = limit_in_bytes(memory_limit), is_dask(samples)
    least = needs.model + _LEAST_BLOCK * needs.per_row
    usual = needs.model + max(_USUAL_BLOCK_BYTES, _LEAST_BLOCK * needs.per_row)
    if spread and obstacle:
        raise ValueError(f"{obstacle}, so it cannot take a Dask array")
    room = limit or (max(_MAPPED_LIMIT, usual) if _is_mapped(samples) else needs.whole)
    if not spread and (needs.whole <= max(room, least) or obstacle):
        require_memory(needs.whole, purpose + (f" ({obstacle})" if obstacle else ""), limit)
        return None
    require_memory(least, f"{purpose}, even a block at a time,", limit)
    return int((min(limit or usual, usual) - needs.model) // needs.per_row)


def _is_mapped(array: object) -> bool:
    while array is not None and not isinstance(array, mmap.mmap):
        array = getattr(array, "base", None)
    return array is not None
