"""The boxes that AVIF, JPEG 2000 and JPEG XL files are made of."""

from collections.abc import Iterator


def list_boxes(data: bytes | memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The type and the contents of each box at this level."""
    rest = memoryview(data)
    while len(rest) >= 8:
        size, kind, header = int.from_bytes(rest[:4]), bytes(rest[4:8]), 8
        if size == 1:
            size, header = int.from_bytes(rest[8:16]), 16
        size = max(size, header) if size else len(rest)
        yield kind, rest[header:size]
        rest = rest[size:]


def find_box(data: bytes | memoryview, kind: bytes) -> memoryview:
    """The contents of the first box of this type, which must be there."""
    for each, contents in list_boxes(data):
        if each == kind:
            return contents
    raise ValueError(f"it is damaged or cut short, and has no {kind.decode().strip()} box")
