"""Options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from lbpcore import _core
from lbpcore.inversion.inverter import Method

_Command = TypeVar("_Command", bound=Callable[..., None])

ANY_PATH = click.Path(path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
POSITIVE = click.IntRange(1, 2**31 - 1)
RATE = click.FloatRange(0, 1, min_open=True, max_open=True)
SIDE = click.IntRange(1, 4096)
FILE_OR_FOLDER = "A file for one input, or a folder."


def fields(text: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]()]+", text)


def parse_numbers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    if not all(field.isdecimal() for field in fields(text)):
        raise click.BadParameter("it must be whole numbers with commas between them, such as 3,1,2")
    return [int(field) for field in fields(text)]


def parse_repeated_numbers(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[int] | None:
    numbers = parse_numbers(context, option, ",".join(texts) if texts else None)
    if numbers == []:
        raise click.BadParameter("it must name at least one face")
    return numbers


def _parse_spacing(_context: click.Context, _option: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    sides = re.split(r"\s*[,xX;\s]\s*", text.strip())
    if len(sides) != 3 or not all(re.fullmatch(r"\d*\.?\d+", side) and float(side) > 0 for side in sides):
        raise click.BadParameter("it must be three numbers above 0, such as 2.5,0.7,0.7")
    return list(map(float, sides))


def together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
ordering = click.option(
    "--ordering",
    metavar="3,1,...",
    callback=parse_numbers,
    help="For each bit from the top, its neighbour's place in the standard order.",
)
border = click.option(
    "--border", type=click.Choice(list(_core.Border.__members__)), default="edge", help="What lies outside the image."
)
inverter = together(
    click.option(
        "--method",
        type=click.Choice(get_args(Method)),
        help="direct suits any image, and neural is better on faces.  [default: direct]",
    ),
    click.option("--model", "model_path", type=ANY_PATH, help="From `lbpcore train dictionary` or `train inverter`."),
)
threads = click.option("--threads", type=click.IntRange(1, 1024), help="All available cores by default.")
force = click.option("--force", is_flag=True, help="Overwrite existing output.")
common = together(threads, force, as_json)
skip_existing = click.option("--skip-existing", is_flag=True, help="Skip each input whose result exists.")
seed = click.option(
    "--seed", "random_state", type=click.IntRange(0, 2**32 - 1), default=0, help="Of all random choices."
)
detector = click.option(
    "--detector",
    "detector_name",
    type=click.Choice(["yunet", "hog", "cascade"]),
    default="yunet",
    help="The other two, dlib's and scikit-image's, miss far more faces.",
)
sealing_key = click.option(
    "--key", metavar="FILE", help="From `lbpcore keygen`, for a file that is sealed or is to be."
)
verifier = click.option("--model", type=ANY_PATH, help="From `lbpcore train verifier`.  [default: the bundled one]")
coding = together(
    click.option(
        "--points", type=click.IntRange(1, 64), multiple=True, help="Sample a circle at this many points, not a square."
    ),
    click.option(
        "--radius",
        type=float,
        multiple=True,
        help="Of the circle. A square's is 1, 2 or 3: 3x3, 5x5 or 7x7.  [default: 1]",
    ),
    click.option(
        "--cube", type=click.Choice([6, 18, 26]), help="Read volumes, and code each voxel by so many neighbours."
    ),
    click.option(
        "--mapping",
        type=click.Choice(list(_core.Mapping.__members__)),
        default="raw",
        help="For a circle; a cube takes count.",
    ),
    ordering,
    border,
    click.option("--size", type=SIDE, help="First resize the central square to this side, as training does."),
    click.option(
        "--spacing",
        metavar="DZ,DY,DX",
        callback=_parse_spacing,
        help="A voxel's size.  [default: the file's own, or 1,1,1]",
    ),
)
dictionary_settings = together(
    click.option("--radius", type=click.IntRange(1, 3), default=1, help="1, 2 or 3 for a 3x3, 5x5 or 7x7 window."),
    ordering,
    click.option("--atoms", "n_atoms", type=POSITIVE, help="The most atoms.  [default: 2048]"),
    click.option("--nonzero", "n_nonzero", type=POSITIVE, help="Atoms for each training face.  [default: 8]"),
    click.option("--iterations", "max_iter", type=POSITIVE, help="K-SVD iterations.  [default: 10]"),
    click.option(
        "--pixel-weight",
        type=click.FloatRange(0, min_open=True),
        help="Against the glyph's.  [default: 0.07]",
    ),
    seed,
)
lbp_faces_settings = together(
    click.option("--clusters", "n_clusters", type=POSITIVE, default=200, help="For each component."),
    click.option("--metric", type=click.Choice(["euclidean", "l1", "cosine", "correlation"]), default="cosine"),
    click.option(
        "--init", type=click.Choice(list(_core.Seeding.__members__)), default="cluster", help="k-means's start."
    ),
    seed,
    detector,
)
