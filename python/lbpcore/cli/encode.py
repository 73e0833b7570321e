"""`lbpcore encode` and `lbpcore invert`."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from lbpcore._arguments import Array
from lbpcore.cli import options
from lbpcore.cli.batch import Batch, apply_to_image
from lbpcore.cli.reporting import on_terminal
from lbpcore.descriptors.codes import Border, lbp
from lbpcore.descriptors.glyphs import contradictions, reorder
from lbpcore.descriptors.pattern import Pattern, pattern_or_standard

if TYPE_CHECKING:
    from lbpcore.cli.outputs import Task

_output = click.option(
    "-o", "--output", type=options.ANY_PATH, required=True, help="A file for one input, or a folder."
)


@click.command()
@click.argument("images", type=options.ANY_PATH, nargs=-1, required=True)
@_output
@options.coding
@options.common
def encode(
    images: tuple[Path, ...],
    output: Path,
    border: Border,
    size: int | None,
    threads: int | None,
    force: bool,
    as_json: bool,
    **shape: Any,
) -> None:
    """Turn images, or folders of them, into LBP glyphs."""
    from lbpcore.cli.outputs import check_writable, plan
    from lbpcore.io.glyph_file import glyph_suffixes, write_glyph
    from lbpcore.io.images import IMAGE_SUFFIXES

    pattern = options.pattern_from(**shape)
    tasks = plan(images, output, IMAGE_SUFFIXES, glyph_suffixes(pattern))

    def work(task: "Task") -> None:
        check_writable(task.target, force)
        each = threads if len(tasks) == 1 else 1
        codes = apply_to_image(lambda pixels: lbp(pixels, pattern, border, n_threads=each), task.source, size)
        task.target.parent.mkdir(parents=True, exist_ok=True)
        write_glyph(task.target, codes)

    batch = Batch(threads)
    _finish(batch, batch.each("Encoding", work, tasks), "glyph", output, as_json)


@click.command()
@click.argument("glyphs", type=options.ANY_PATH, nargs=-1, required=True)
@_output
@click.option("--model", "model_path", type=options.ANY_PATH, required=True, help="From `lbpcore train dictionary`.")
@options.ordering
@click.option("--nonzero", type=options.POSITIVE, help="Atoms for each glyph: four times those of training by default.")
@options.common
def invert(
    glyphs: tuple[Path, ...],
    output: Path,
    model_path: Path,
    ordering: list[int] | None,
    nonzero: int | None,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Turn glyphs, or folders of them, back into faces.

    Give --ordering if the glyphs have another ordering than the model.
    """
    from lbpcore.cli.outputs import check_writable, plan
    from lbpcore.inversion.coupled import CoupledDictionary
    from lbpcore.io.glyph_file import read_glyph
    from lbpcore.io.images import IMAGE_SUFFIXES, write_png
    from lbpcore.models import load

    model = load(model_path)
    if not isinstance(model, CoupledDictionary):
        raise ValueError(f"{model_path} holds a {type(model).__name__}, not a CoupledDictionary")
    model.set_params(n_threads=threads, progress=on_terminal())
    pattern = pattern_or_standard(model.pattern)
    given = pattern if ordering is None else _square_like(pattern, ordering)

    def read(task: "Task") -> Array:
        check_writable(task.target, force)
        codes = read_glyph(task.source, given)
        if codes.shape != model.glyph_mean_.shape:
            found, wanted = ("{1}x{0}".format(*array.shape) for array in (codes, model.glyph_mean_))
            raise ValueError(f"{task.source} is {found}, but the model inverts {wanted}; see encode --size")
        if count := contradictions(codes, given):
            raise ValueError(
                f"{task.source} is damaged, is not a glyph, or needs another --ordering: "
                f"{count} pairs of its pixels contradict each other"
            )
        return codes if given == pattern else reorder(codes, given, pattern)

    def write(task: "Task") -> None:
        task.target.parent.mkdir(parents=True, exist_ok=True)
        write_png(task.target, faces[task])

    batch = Batch(threads)
    codes = batch.each("Reading", read, plan(glyphs, output, (*IMAGE_SUFFIXES, ".npy"), [".png"]))
    faces = dict(zip(codes, model.invert(np.array(list(codes.values())), nonzero), strict=True)) if codes else {}
    _finish(batch, batch.each("Writing", write, list(faces)), "face", output, as_json)


def _square_like(pattern: Pattern, ordering: list[int]) -> Pattern:
    for radius in (1, 2, 3):
        if set(Pattern.square(radius).offsets) == set(pattern.offsets):
            return Pattern.square(radius, ordering)
    raise ValueError("--ordering is for square patterns, and the model's is not one")


def _finish(batch: Batch, done: Collection["Task"], noun: str, output: Path, as_json: bool) -> None:
    written = [{"input": str(task.source), "output": str(task.target)} for task in done]
    lines = [f"Wrote {len(done)} {noun}{'s' * (len(done) > 1)} to {output}"] if done else []
    batch.finish({"written": written}, as_json, *lines)
