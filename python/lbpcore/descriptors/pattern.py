"""Which neighbours make a code, and in which order."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn, Self

from lbpcore import _core
from lbpcore._arguments import whole_number


class Pattern:
    """The neighbours of a Local Binary Pattern, most significant bit first.

    Make one with `square` or `from_offsets`. Patterns are immutable, and equal if they give the same codes.

    Examples
    --------
    >>> Pattern.square().offsets[:3]
    ((-1, -1), (0, -1), (1, -1))
    >>> Pattern.square().rotated(1)
    Pattern.square(radius=1, ordering=(1, 2, 3, 4, 5, 6, 7, 0))
    """

    __slots__ = ("_native",)
    _native: _core.Pattern

    def __init__(self, native: _core.Pattern) -> None:
        if not isinstance(native, _core.Pattern):
            raise TypeError("make a Pattern with Pattern.square or Pattern.from_offsets")
        object.__setattr__(self, "_native", native)

    @classmethod
    def square(cls, radius: int = 1, ordering: Iterable[int] | None = None) -> Self:
        """Every pixel of a 3x3, 5x5 or 7x7 window: 8, 24 or 48 bits.

        The standard order starts at the top left and runs counter-clockwise, ring by ring from the inside.
        `ordering[i]` is the place in that order of the neighbour that takes the i-th most significant bit.
        """
        native = _core.Pattern.square(whole_number("radius", radius))
        if ordering is not None:
            native = native.reordered([whole_number("an entry of ordering", place) for place in ordering])
        return cls(native)

    @classmethod
    def from_offsets(cls, offsets: Iterable[Sequence[int]]) -> Self:
        """Up to 64 neighbours as (dy, dx), with y pointing down, most significant bit first."""
        pairs = []
        for offset in offsets:
            if not hasattr(offset, "__len__") or len(offset) != 2:
                raise ValueError(f"offsets must be (dy, dx) pairs, not {offset!r}")
            pairs.append((whole_number("dy", offset[0]), whole_number("dx", offset[1])))
        return cls(_core.Pattern.from_offsets(pairs))

    @property
    def offsets(self) -> tuple[tuple[int, int], ...]:
        return tuple(self._native.offsets)

    @property
    def n_bits(self) -> int:
        return len(self.offsets)

    @property
    def n_bins(self) -> int:
        """The number of possible codes."""
        return 1 << self.n_bits

    def rotated(self, k: int) -> Self:
        """The inversion paper's LBP-Sk: bit i takes the neighbour that bit i + k has here."""
        n_bits = self.n_bits
        return type(self)(self._native.reordered([(i + whole_number("k", k)) % n_bits for i in range(n_bits)]))

    def __eq__(self, other: object) -> bool:
        return self.offsets == other.offsets if isinstance(other, Pattern) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.offsets)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Pattern is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Pattern.from_offsets, (self.offsets,)

    def __repr__(self) -> str:
        for radius in (1, 2, 3):
            standard = Pattern.square(radius).offsets
            if self.offsets == standard:
                return f"Pattern.square(radius={radius})"
            if set(self.offsets) == set(standard):
                return f"Pattern.square(radius={radius}, ordering={tuple(map(standard.index, self.offsets))})"
        return f"Pattern.from_offsets({list(self.offsets)})"


_STANDARD = Pattern.square()


def pattern_or_standard(pattern: Pattern | None) -> Pattern:
    if pattern is None:
        return _STANDARD
    if not isinstance(pattern, Pattern):
        raise TypeError(f"pattern={pattern!r} must be a Pattern, such as Pattern.square(radius=1)")
    return pattern
