"""`lbpcore encode`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lbpcore.cli import choices, options
from lbpcore.cli.batch import Batch, apply_to_image
from lbpcore.descriptors.codes import Border, lbp

if TYPE_CHECKING:
    from lbpcore.cli.outputs import Task


@click.command()
@click.argument("images", type=options.ANY_PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help=options.FILE_OR_FOLDER)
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
    from lbpcore.images.glyph_file import glyph_suffixes, write_glyph
    from lbpcore.images.reading import IMAGE_SUFFIXES

    pattern = choices.pattern_from(**shape)
    tasks = plan(images, output, IMAGE_SUFFIXES, glyph_suffixes(pattern))

    def work(task: "Task") -> None:
        check_writable(task.target, force)
        each = threads if len(tasks) == 1 else 1
        codes = apply_to_image(lambda pixels: lbp(pixels, pattern, border, n_threads=each), task.source, size)
        write_glyph(task.target, codes)

    batch = Batch(threads)
    batch.finish_files(batch.each("Encoding", work, tasks), "glyph", output, as_json)
