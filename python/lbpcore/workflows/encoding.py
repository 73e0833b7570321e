"""From photos to glyphs, and to histograms."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lbpcore._runtime import require_memory
from lbpcore.descriptors.codes import Border, lbp
from lbpcore.descriptors.pattern import Pattern
from lbpcore.images.glyph_file import encode_glyph, glyph_suffixes
from lbpcore.io.features import Features, Recipe, save_features
from lbpcore.storage.keys import Key, optional_key
from lbpcore.workflows.batch import Batch, apply_to_grey
from lbpcore.workflows.outputs import Destination, Task, check_suffix, check_writable, find_sources, is_signed

_SOFTWARE = "lbpcore encode"


def encode_files(
    inputs: Sequence[Path], output: Destination, pattern: Pattern, border: Border, size: int | None, batch: Batch
) -> list[Task]:
    """Writes each photo's glyph, and returns the tasks that were done."""
    sources = find_sources(inputs, [output], partial(is_signed, _SOFTWARE), batch)
    tasks = output.unfinished(output.plan(inputs, sources, glyph_suffixes(pattern)), batch)
    code = partial(lbp, pattern=pattern, border=border, n_threads=batch.threads_for_each(tasks))

    def encode(task: Task) -> None:
        task.check()
        task.write(encode_glyph(apply_to_grey(code, task.source, size), task.target.suffix, _SOFTWARE))

    return list(batch.each("Encoding", encode, tasks))


def write_features(
    folder: Path, output: Path, recipe: Recipe, batch: Batch, *, key: Key | None, force: bool
) -> tuple[int, int, int]:
    """Writes every photo's histograms and name to an .npz file. Returns the numbers of photos, cells and bins."""
    check_suffix(output, ".npz")
    check_writable(output, force)
    secret = optional_key(key)
    cells, bins = recipe._replace(border="edge").apply(np.empty((0, 1, 1))).shape[1:]  # Bad settings fail here, once.
    paths = batch.photos([folder])
    require_memory((16 if secret else 8) * len(paths) * cells * bins, f"holding the histograms of {len(paths)} images")
    found = batch.each("Counting", partial(apply_to_grey, recipe.apply, size=recipe.size), paths)
    if not found:
        raise ValueError(f"no image in {folder} gave histograms")
    names = [path.relative_to(folder).as_posix() for path in found]
    save_features(output, Features(np.array(list(found.values())), names, recipe), secret)
    return len(found), cells, bins
