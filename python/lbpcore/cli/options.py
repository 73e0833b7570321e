"""Options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lbpcore.cli.reporting import on_terminal
from lbpcore.descriptors.pattern import Pattern

if TYPE_CHECKING:
    from lbpcore.inversion.coupled import CoupledDictionary

_Command = TypeVar("_Command", bound=Callable[..., None])

ANY_PATH = click.Path(path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
POSITIVE = click.IntRange(1, 2**31 - 1)
SIDE = click.IntRange(1, 4096)


def _parse_ordering(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    places = re.findall(r"[^\s,;\[\]()]+", text)
    if not all(place.isdecimal() for place in places):
        raise click.BadParameter("it must be whole numbers with commas between them, such as 3,1,0,2,7,6,5,4")
    return [int(place) for place in places]


def _together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
radius = click.option("--radius", type=click.IntRange(1, 3), default=1, help="1, 2 or 3 for a 3x3, 5x5 or 7x7 window.")
ordering = click.option(
    "--ordering",
    metavar="3,1,...",
    callback=_parse_ordering,
    help="For each bit from the top, its neighbour's place in the standard order.",
)
common = _together(
    click.option("--threads", type=click.IntRange(1, 1024), help="All available cores by default."),
    click.option("--force", is_flag=True, help="Overwrite existing output."),
    as_json,
)
dictionary_settings = _together(
    radius,
    ordering,
    click.option("--atoms", "n_atoms", type=POSITIVE, help="The most atoms.  [default: 2048]"),
    click.option("--nonzero", "n_nonzero", type=POSITIVE, help="Atoms for each training face.  [default: 8]"),
    click.option("--iterations", "max_iter", type=POSITIVE, help="K-SVD iterations.  [default: 10]"),
    click.option(
        "--pixel-weight",
        type=click.FloatRange(0, min_open=True),
        help="Against the glyph's.  [default: 0.07]",
    ),
    click.option("--seed", "random_state", type=click.IntRange(0, 2**32 - 1), default=0, help="Of the first atoms."),
)


def dictionary_from(settings: dict[str, Any], threads: int | None) -> "CoupledDictionary":
    """An unfitted model with the `dictionary_settings` that were given."""
    from lbpcore.inversion.coupled import CoupledDictionary

    given = {name: value for name, value in settings.items() if value is not None}
    pattern = Pattern.square(given.pop("radius"), given.pop("ordering", None))
    return CoupledDictionary(pattern, **given, n_threads=threads, progress=on_terminal())
