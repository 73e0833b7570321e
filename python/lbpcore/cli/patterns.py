"""The patterns that options describe."""

import click

from lbpcore.descriptors.pattern import Mapping, Pattern


def pattern_from(points: int | None, radius: float, mapping: Mapping, ordering: list[int] | None) -> Pattern:
    """The pattern that the `coding` options describe."""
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
