"""From glyph files back to images."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore.descriptors.codes import Border
from lbpcore.descriptors.glyphs import contradictions, glyph_array, glyph_batch, reorder, smallest_square
from lbpcore.descriptors.pattern import Pattern
from lbpcore.images.glyph_file import read_glyph
from lbpcore.images.writing import encode_png
from lbpcore.inversion.inverter import Inverter, Method, load_inverter
from lbpcore.inversion.ordering import recover_pattern
from lbpcore.workflows.batch import Batch, errors_about
from lbpcore.workflows.outputs import Destination, Task, find_sources, is_signed

_SOFTWARE = "lbpcore invert"


def invert_files(
    inputs: Sequence[Path],
    output: Destination,
    batch: Batch,
    *,
    method: Method | None = None,
    model: Path | None = None,
    n_nonzero: int | None = None,
    pattern: Pattern | None = None,
    border: Border = "edge",
) -> dict[Task, Pattern]:
    """Writes each glyph's image, and returns its pattern. Unless `pattern` is given, that is read from the glyph."""
    sources = find_sources(inputs, [output], partial(is_signed, _SOFTWARE), batch, also=[".npy"])
    tasks = output.unfinished(output.plan(inputs, sources, [".png"]), batch)
    load = partial(load_inverter, method, model, n_nonzero=n_nonzero)
    inverter = load(n_threads=batch.threads_for_each(tasks))

    def read(task: Task) -> tuple[Array, Pattern]:
        task.check()
        return _read(task.source, pattern, inverter)

    def write(task: Task, image: Array) -> None:
        task.write(encode_png(image, _SOFTWARE))

    def invert_one(task: Task) -> Pattern:
        codes, found = read(task)
        write(task, inverter.invert(glyph_batch(codes), found, border)[0])
        return found

    if inverter.pattern is None:
        return batch.each("Inverting", invert_one, tasks)
    # An inverter of one size and pattern is far quicker on all the glyphs at once.
    if not (glyphs := batch.each("Reading", read, tasks)):
        return {}
    together = np.array([reorder(*each, inverter.pattern) for each in glyphs.values()])
    images = load(n_threads=batch.n_threads, progress=batch.progress).invert(together, inverter.pattern, border)
    by_task = dict(zip(glyphs, images, strict=True))
    return {task: glyphs[task][1] for task in batch.each("Writing", lambda task: write(task, by_task[task]), [*glyphs])}


def _read(path: Path, stated: Pattern | None, inverter: Inverter) -> tuple[Array, Pattern]:
    """The codes and their pattern, once it is clear that the inverter takes them."""
    pattern = stated or inverter.pattern
    codes = read_glyph(path, pattern)
    count = 0 if pattern is None else contradictions(codes, pattern)
    if count and stated:
        raise ValueError(
            f"{path} is damaged, is not a glyph, or needs another --ordering: "
            f"{count} pairs of its pixels contradict each other"
        )
    with errors_about(path):
        if pattern is not None:
            inverter.check(codes.shape, pattern)
        if pattern is None or count:
            pattern = _recover(codes)
            inverter.check(codes.shape, pattern)
    return codes, pattern


def _recover(codes: Array) -> Pattern:
    standard = smallest_square(codes)
    if np.all(glyph_array("the glyph", codes, standard) == standard.n_bins - 1):
        return standard  # A flat image has this glyph under every ordering.
    try:
        return recover_pattern(codes, n_threads=1)
    except ValueError as error:
        raise ValueError(f"{error} (--ordering and --points state a pattern)") from error
