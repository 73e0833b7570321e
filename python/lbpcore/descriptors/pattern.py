"""Which neighbours make a code, and in which order."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NoReturn, Self, TypeAlias, cast

import numpy as np

from lbpcore import _core
from lbpcore._arguments import choice, real_number, whole_number

Mapping: TypeAlias = Literal["raw", "uniform", "rotation", "rotation_uniform", "count"]

_MOST_NAMED = 2**16


class Pattern:
    """The neighbours of a Local Binary Pattern, most significant bit first.

    Make one with `square`, `circular`, `cube` or `from_offsets`. Patterns are immutable values.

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
        - "count": the number of ones.
        """
        kind = choice("mapping", mapping, _core.Mapping)
        return cls(
            _core.Pattern.circular(whole_number("points", points), real_number("radius", radius), kind)
        )._reordered(ordering)

    @classmethod
    def cube(cls, neighbours: int = 26, mapping: Mapping = "raw", *, spacing: Sequence[float] | None = None) -> Self:
        """For volumes: the 6 voxels that share a face with the centre, the 18 that share an edge too, or all 26.

        They are in the order of dz, dy and then dx. Histograms of 18 or 26 need the mapping "count", which no turn
        of the volume changes. `spacing` is as in `with_spacing`.
        """
        cube = cls(
            _core.Pattern.cube(whole_number("neighbours", neighbours), choice("mapping", mapping, _core.Mapping))
        )
        return cube if spacing is None else cube.with_spacing(spacing)

    @classmethod
    def from_offsets(cls, offsets: Iterable[Sequence[float]], mapping: Mapping = "raw") -> Self:
        """Up to 64 neighbours as (dy, dx), or for volumes (dz, dy, dx), most significant bit first. y points down.

        Offsets between pixels are interpolated. `mapping` is as in `circular`, and reads the bits as a ring.
        """
        places: list[list[float]] = []
        for offset in offsets:
            if not hasattr(offset, "__len__") or len(offset) not in ([len(places[0])] if places else [2, 3]):
                raise ValueError(f"offsets must all be (dy, dx) pairs or all be (dz, dy, dx), not {offset!r}")
            places.append([real_number(*each) for each in zip(("dz", "dy", "dx")[-len(offset) :], offset, strict=True)])
        return cls(_core.Pattern.from_offsets(places, choice("mapping", mapping, _core.Mapping)))

    def with_spacing(self, spacing: Sequence[float]) -> Self:
        """For voxels of the size (dz, dy, dx), or pixels of (dy, dx). Offsets are then in units of the shortest side.

        Examples
        --------
        >>> Pattern.cube(6).with_spacing((2.0, 0.5, 0.5)).offsets[:2]
        ((-0.25, 0, 0), (0, -1, 0))
        """
        if not hasattr(spacing, "__len__") or len(spacing) != self.ndim:
            raise ValueError(f"spacing={spacing!r} must be {self.ndim} numbers, one for each axis")
        return type(self)(self._native.with_spacing([real_number("spacing", side) for side in spacing]))

    def in_orthogonal_planes(self) -> list[Self]:
        """The three patterns for volumes that `lbp_top` makes of this one: in XY, XT and YT."""
        return list(map(type(self), self._native.in_orthogonal_planes()))

    @property
    def ndim(self) -> int:
        """2 if it is for images, and 3 for volumes."""
        return 3 if self._native.is_for_volumes else 2

    @property
    def offsets(self) -> tuple[tuple[float, ...], ...]:
        """(dy, dx) or (dz, dy, dx) for each bit from the top. Whole numbers are integers."""
        return tuple(tuple(map(_plain, offset)) for offset in self._native.offsets)

    @property
    def mapping(self) -> Mapping:
        """What each code is replaced by, as in `circular`."""
        return cast(Mapping, self._native.mapping.name)

    @property
    def n_bits(self) -> int:
        """The number of neighbours."""
        return len(self._native.offsets)

    @property
    def reach(self) -> tuple[int, ...]:
        """The slices if it is for volumes, the rows and the columns that it reads on each side of the centre."""
        return self._native.reach

    @property
    def n_bins(self) -> int:
        """The number of possible codes, once they are mapped."""
        return self._native.max_code + 1

    @property
    def bin_names(self) -> list[str]:
        """For each bin, its code's bits from the top, its least rotation's, its number of ones, or "nonuniform".

        Examples
        --------
        >>> Pattern.circular(3, mapping="rotation_uniform").bin_names
        ['0ones', '1ones', '2ones', '3ones', 'nonuniform']
        """
        n_bits, mapping = self.n_bits, self.mapping
        if self.n_bins > _MOST_NAMED:
            raise ValueError(f"this pattern has more than the {_MOST_NAMED:,} bins that a histogram may have")
        if mapping in ("count", "rotation_uniform"):
            return [f"{ones}ones" for ones in range(n_bits + 1)] + ["nonuniform"] * (mapping != "count")
        if mapping == "uniform":
            runs = ("0" * (n_bits - ones) + "1" * ones for ones in range(1, n_bits))
            turned = (run[n_bits - back :] + run[: n_bits - back] for run in runs for back in range(n_bits))
            return ["0" * n_bits, *turned, "1" * n_bits, "nonuniform"]
        codes = np.arange(2**n_bits)
        for shift in range(1, n_bits) if mapping == "rotation" else ():
            codes = codes[codes <= (codes >> shift | codes << n_bits - shift) % 2**n_bits]
        return [f"{code:0{n_bits}b}" for code in codes.tolist()]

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
        if (
            len(offsets) in (6, 18, 26)
            and offsets == Pattern.cube(len(offsets)).offsets
            and self.mapping in ("raw", "count")
        ):
            return f"Pattern.cube(neighbours={len(offsets)}{mapping})"
        known = {} if mapping else {f"square(radius={radius}": Pattern.square(radius) for radius in (1, 2, 3)}
        if (radius := max(offset[-1] for offset in offsets)) >= 0.01:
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
    """One for images."""
    if (pattern := any_pattern(pattern)).ndim != 2:
        raise ValueError(f"{pattern!r} is for volumes, and this needs a pattern for images")
    return pattern


def any_pattern(pattern: Pattern | None) -> Pattern:
    if pattern is None:
        return _STANDARD
    if not isinstance(pattern, Pattern):
        raise TypeError(f"pattern={pattern!r} must be a Pattern, such as Pattern.square(radius=1)")
    return pattern
