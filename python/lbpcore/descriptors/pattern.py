"""Which neighbours make a code, and in which order."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NoReturn, Self, TypeAlias, cast

from lbpcore import _core
from lbpcore._arguments import choice, real_number, whole_number

Mapping: TypeAlias = Literal["raw", "uniform", "rotation", "rotation_uniform"]


class Pattern:
    """The neighbours of a Local Binary Pattern, most significant bit first.

    Make one with `square`, `circular` or `from_offsets`. Patterns are immutable values.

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
            raise TypeError("make a Pattern with Pattern.square, Pattern.circular or Pattern.from_offsets")
        object.__setattr__(self, "_native", native)

    @classmethod
    def square(cls, radius: int = 1, ordering: Iterable[int] | None = None) -> Self:
        """Every pixel of a 3x3, 5x5 or 7x7 window: 8, 24 or 48 bits.

        The standard order starts at the top left and runs counter-clockwise, ring by ring from the inside.
        `ordering[i]` is the place in that order of the neighbour that takes the i-th most significant bit.
        """
        return cls(_core.Pattern.square(whole_number("radius", radius)))._reordered(ordering)

    @classmethod
    def circular(
        cls, points: int = 8, radius: float = 1.0, ordering: Iterable[int] | None = None, mapping: Mapping = "raw"
    ) -> Self:
        """Up to 64 points on a circle, interpolated bilinearly.

        The standard order has its least significant bit east and runs counter-clockwise, as scikit-image's does.
        `ordering` is as in `square`. `mapping` replaces each code, with its bits in that order, by a label:

        - "uniform": one for each code whose ones form a single run, and one for all the rest.
        - "rotation": one for each set of codes that are rotations of each other. It takes up to 24 points.
        - "rotation_uniform": the number of ones if they form a single run, and else `points` + 1.
        """
        kind = choice("mapping", mapping, _core.Mapping)
        return cls(
            _core.Pattern.circular(whole_number("points", points), real_number("radius", radius), kind)
        )._reordered(ordering)

    @classmethod
    def from_offsets(cls, offsets: Iterable[Sequence[float]], mapping: Mapping = "raw") -> Self:
        """Up to 64 neighbours as (dy, dx), with y pointing down, most significant bit first.

        Offsets between pixels are interpolated. `mapping` is as in `circular`, and reads the bits as a ring.
        """
        pairs = []
        for offset in offsets:
            if not hasattr(offset, "__len__") or len(offset) != 2:
                raise ValueError(f"offsets must be (dy, dx) pairs, not {offset!r}")
            pairs.append((real_number("dy", offset[0]), real_number("dx", offset[1])))
        return cls(_core.Pattern.from_offsets(pairs, choice("mapping", mapping, _core.Mapping)))

    @property
    def offsets(self) -> tuple[tuple[float, float], ...]:
        """(dy, dx) for each bit from the top. Whole numbers are integers."""
        return tuple((_plain(dy), _plain(dx)) for dy, dx in self._native.offsets)

    @property
    def mapping(self) -> Mapping:
        """What each code is replaced by, as in `circular`."""
        return cast(Mapping, self._native.mapping.name)

    @property
    def n_bits(self) -> int:
        """The number of neighbours."""
        return len(self._native.offsets)

    @property
    def reach(self) -> tuple[int, int]:
        """The rows and the columns that it reads on each side of the centre."""
        return self._native.reach

    @property
    def n_bins(self) -> int:
        """The number of possible codes, once they are mapped."""
        return self._native.max_code + 1

    def rotated(self, k: int) -> Self:
        """The inversion paper's LBP-Sk: bit i takes the neighbour that bit i + k has here."""
        n_bits = self.n_bits
        return self._reordered((i + whole_number("k", k)) % n_bits for i in range(n_bits))

    def _reordered(self, ordering: Iterable[int] | None) -> Self:
        if ordering is None:
            return self
        return type(self)(self._native.reordered([whole_number("an entry of ordering", place) for place in ordering]))

    def __eq__(self, other: object) -> bool:
        return self.__reduce__() == other.__reduce__() if isinstance(other, Pattern) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.offsets, self.mapping))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Pattern is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Pattern.from_offsets, (self.offsets, self.mapping)

    def __repr__(self) -> str:
        offsets = self.offsets
        mapping = "" if self.mapping == "raw" else f", mapping={self.mapping!r}"
        known = {} if mapping else {f"square(radius={radius}": Pattern.square(radius) for radius in (1, 2, 3)}
        if (radius := max(dx for _, dx in offsets)) >= 0.01:
            known[f"circular(points={len(offsets)}, radius={radius}"] = Pattern.circular(len(offsets), radius)
        for call, standard in known.items():
            if set(offsets) == set(places := standard.offsets):
                ordering = "" if offsets == places else f", ordering={tuple(map(places.index, offsets))}"
                return f"Pattern.{call}{ordering}{mapping})"
        return f"Pattern.from_offsets({list(offsets)}{mapping})"


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number


_STANDARD = Pattern.square()


def pattern_or_standard(pattern: Pattern | None) -> Pattern:
    if pattern is None:
        return _STANDARD
    if not isinstance(pattern, Pattern):
        raise TypeError(f"pattern={pattern!r} must be a Pattern, such as Pattern.square(radius=1)")
    return pattern
