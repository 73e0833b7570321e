"""From photos to glyphs, and from volumes to their codes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lbpcore.descriptors.codes import Border, lbp
from lbpcore.descriptors.pattern import Pattern
from lbpcore.images.glyph_file import encode_glyph, glyph_suffixes
from lbpcore.images.volumes import ARRAY_SUFFIXES, read_volume
from lbpcore.workflows.batch import Batch, apply_to_grey, errors_about
from lbpcore.workflows.outputs import Destination, Task, find_sources, is_signed

_SOFTWARE = "lbpcore encode"


def encode_files(
    inputs: Sequence[Path],
    output: Destination,
    pattern: Pattern,
    border: Border,
    size: int | None,
    spacing: Sequence[float] | None,
    batch: Batch,
) -> list[Task]:
    """Writes each photo's glyph, and returns the tasks that were done."""
    sources = find_sources(
        inputs, [output], partial(is_signed, _SOFTWARE), batch, ARRAY_SUFFIXES if pattern.ndim == 3 else ()
    )
    tasks = output.unfinished(output.plan(inputs, sources, glyph_suffixes(pattern)), batch)
    code = partial(lbp, pattern=pattern, border=border, n_threads=batch.threads_for_each(tasks))

    def encode(task: Task) -> None:
        task.check()
        if pattern.ndim == 2:
            codes = apply_to_grey(code, task.source, size)
        else:
            voxels, own = read_volume(task.source)
            with errors_about(task.source):
                codes = code(voxels, pattern=pattern.with_spacing(spacing or own or (1, 1, 1)))
        task.write(encode_glyph(codes, task.target.suffix, _SOFTWARE))

    return list(batch.each("Encoding", encode, tasks))
