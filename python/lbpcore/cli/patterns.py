"""The patterns that options describe."""

from collections.abc import Sequence
from itertools import cycle, islice

import click

from lbpcore.descriptors.pattern import Mapping, Pattern


def patterns_from(
    points: Sequence[int], radius: Sequence[float], cube: int | None, mapping: Mapping, ordering: list[int] | None
) -> list[Pattern]:
    """Those that the `coding` options describe. One --points or --radius serves several of the other."""
    if cube is not None:
        if points or radius or ordering or mapping not in ("raw", "count"):
            raise click.UsageError("--cube takes no --points, --radius or --ordering, and no --mapping but count")
        return [Pattern.cube(cube, mapping)]
    count = max(len(points), len(radius), 1)
    if not {len(points), len(radius)} <= {0, 1, count}:
        raise click.UsageError(f"there are {len(points)} of --points and {len(radius)} of --radius; give them in pairs")
    scales = zip(cycle(points or [None]), cycle(radius or [1]))
    return [pattern_from(*scale, mapping, ordering) for scale in islice(scales, count)]


def check_volume_options(ndim: int, size: int | None, spacing: Sequence[float] | None) -> None:
    if (size and ndim == 3) or (spacing and ndim == 2):
        raise click.UsageError("--size is for images, and --spacing for volumes")


def pattern_from(points: int | None, radius: float, mapping: Mapping, ordering: list[int] | None) -> Pattern:
    if points is None and mapping != "raw":
        raise click.UsageError(f"--mapping {mapping} is for circles; add --points, such as --points 8")
    if points is None and radius not in (1, 2, 3):
        raise click.UsageError(f"--radius {radius:g} must be 1, 2 or 3 for a square; add --points for a circle")
    try:
        return Pattern.circular(points, radius, ordering, mapping) if points else Pattern.square(int(radius), ordering)
    except ValueError as error:
        raise click.UsageError(str(error)) from error


def stated_pattern(points: int | None, radius: float | None, ordering: list[int] | None) -> Pattern | None:
    """The pattern of a glyph, if the options say what it is."""
    if points is None and ordering is None:
        return None
    if points is None and ordering is not None:
        if len(ordering) not in (8, 24, 48):
            raise ValueError(
                f"--ordering has {len(ordering)} places, and a square has 8, 24 or 48; a circle needs --points"
            )
        radius = radius or (8, 24, 48).index(len(ordering)) + 1
    return pattern_from(points, radius or 1, "raw", ordering)
