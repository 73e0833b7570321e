"""`lbpcore invert`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from lbpcore._arguments import Array
from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch
from lbpcore.cli.reporting import on_terminal
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.glyphs import contradictions, glyph_array, reorder, smallest_square
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard
from lbpcore.inversion import methods
from lbpcore.inversion.ordering import recover_pattern

if TYPE_CHECKING:
    from lbpcore.cli.outputs import Task
    from lbpcore.inversion.coupled import CoupledDictionary


@click.command()
@click.argument("glyphs", type=options.ANY_PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=options.ANY_PATH, default="lbpcore-inverted", help=options.FILE_OR_FOLDER)
@options.inverter
@options.ordering
@click.option("--points", type=click.IntRange(1, 64), help="For a circle's codes: as in `lbpcore encode`.")
@click.option("--radius", type=float, help="As in `lbpcore encode`. A square's is read from the glyph.")
@options.border
@click.option("--nonzero", type=options.POSITIVE, help="A dictionary's atoms for each glyph: four times training's.")
@options.common
def invert(
    glyphs: tuple[Path, ...],
    output: Path,
    method: methods.Method | None,
    model_path: Path | None,
    border: Border,
    nonzero: int | None,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Turn glyphs, or folders of them, back into images.

    Without --ordering, each glyph's ordering is read from the glyph itself.
    """
    from lbpcore.cli.outputs import check_writable, plan
    from lbpcore.images.reading import IMAGE_SUFFIXES, write_png

    method, model = choices.inverter_from(method, model_path, threads)
    dictionary = None if model is None or isinstance(model, Path) else model
    if nonzero and not dictionary:
        raise click.UsageError("--nonzero is for a dictionary's --model")
    stated = _stated_pattern(**shape)
    tasks = plan(glyphs, output, (*IMAGE_SUFFIXES, ".npy"), [".png"])
    patterns: dict[Task, Pattern] = {}

    def read(task: "Task") -> Array:
        check_writable(task.target, force)
        codes, patterns[task] = _read(task.source, stated, dictionary)
        return codes

    def invert_one(task: "Task") -> None:
        codes, each = read(task), threads if len(tasks) == 1 else 1
        network = model_path if method == "neural" else None
        write_png(task.target, methods.invert(codes, patterns[task], border, method, model=network, n_threads=each))

    batch = Batch(threads)
    if dictionary:  # It is far quicker on all the glyphs at once.
        codes = batch.each("Reading", read, tasks)
        dictionary.set_params(progress=on_terminal())
        faces = (
            dict(zip(codes, dictionary.invert(np.array(list(codes.values())), nonzero), strict=True)) if codes else {}
        )
        done = batch.each("Writing", lambda task: write_png(task.target, faces[task]), list(faces))
    else:
        done = batch.each("Inverting", invert_one, tasks)
    batch.finish_files({task: {"pattern": repr(patterns[task])} for task in done}, "image", output, as_json)


def _stated_pattern(points: int | None, radius: float | None, ordering: list[int] | None) -> Pattern | None:
    if points is None and ordering is None:
        return None
    if points is None and ordering is not None:
        if len(ordering) not in (8, 24, 48):
            raise ValueError(
                f"--ordering has {len(ordering)} places, and a square has 8, 24 or 48; a circle needs --points"
            )
        radius = radius or (8, 24, 48).index(len(ordering)) + 1
    return choices.pattern_from(points, radius or 1, "raw", ordering)


def _read(path: Path, stated: Pattern | None, dictionary: "CoupledDictionary | None") -> tuple[Array, Pattern]:
    """The codes, in the dictionary's ordering if there is one, and the pattern that the file has."""
    from lbpcore.images.glyph_file import read_glyph

    expected = pattern_or_standard(dictionary.pattern) if dictionary else None
    pattern = stated or expected
    codes = read_glyph(path, pattern)
    if dictionary and codes.shape != dictionary.glyph_mean_.shape:
        found, wanted = ("{1}x{0}".format(*array.shape) for array in (codes, dictionary.glyph_mean_))
        raise ValueError(f"{path} is {found}, but the model inverts {wanted}; see encode --size")
    count = 0 if pattern is None else contradictions(codes, pattern)
    if count and stated:
        raise ValueError(
            f"{path} is damaged, is not a glyph, or needs another --ordering: "
            f"{count} pairs of its pixels contradict each other"
        )
    if pattern is None or count:
        pattern = _recover(path, codes)
    if expected and pattern != expected:
        if set(pattern.offsets) != set(expected.offsets) or expected.mapping != "raw":
            raise ValueError(f"{path} has the neighbours of {pattern}, but the model's are those of {expected}")
        codes = reorder(codes, pattern, expected)
    return codes, pattern


def _recover(path: Path, codes: Array) -> Pattern:
    standard = smallest_square(codes)
    if np.all(glyph_array(str(path), codes, standard) == standard.n_bins - 1):
        return standard  # A flat image has this glyph under every ordering.
    try:
        return recover_pattern(codes, n_threads=1)
    except ValueError as error:
        raise ValueError(f"{path}: {error} (--ordering and --points state a pattern)") from error
