"""Bringing back the photos and videos in which faces were hidden."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lbpcore.images.formats import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from lbpcore.images.writing import encode_png
from lbpcore.inversion.inverter import Method, load_inverter
from lbpcore.privacy.boxes import Rectangle
from lbpcore.privacy.envelope import Scheme
from lbpcore.privacy.hiding import restore
from lbpcore.privacy.originals import original_suffix, reappear_file, sealed_beside
from lbpcore.storage.files import FilePath, check_not_inputs
from lbpcore.storage.keys import key_bytes
from lbpcore.storage.sealed_file import SEALED, is_sealed
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import Destination, Task, find_sources


def restore_files(
    inputs: Sequence[Path],
    key_file: FilePath,
    output: Destination,
    batch: Batch,
    method: Method | None = None,
    model: Path | None = None,
) -> dict[Task, tuple[Scheme, list[Rectangle]]]:
    """Writes each photo with its faces back, or a sealed original. Returns its scheme and any boxes that were covered.

    A shared copy stands for the sealed original beside it.
    """
    key = key_bytes(key_file)
    found = find_sources(inputs, [output], lambda _: False, batch, (SEALED, *VIDEO_SUFFIXES))
    sources = dict.fromkeys(sealed if (sealed := sealed_beside(path)).is_file() else path for path in found)
    if not (suffixes := batch.each("Reading", partial(_suffixes, key), list(sources))):
        return {}
    tasks = output.plan(inputs, list(suffixes), suffixes)
    check_not_inputs((task.target for task in tasks), [Path(key_file), *found])
    tasks = output.unfinished(tasks, batch)
    inverter = load_inverter(method, model, n_threads=batch.threads_for_each(tasks))

    def restore_file(task: Task) -> tuple[Scheme, list[Rectangle]]:
        task.check()
        if is_sealed(task.source):
            reappear_file(task.source, key, task.target)
            return "sealed", []
        picture, envelope = restore(task.source, key, inverter)
        task.write(encode_png(picture), durable=True)
        return envelope.scheme, envelope.boxes

    return batch.each("Restoring", restore_file, tasks)


def _suffixes(key: bytes, source: Path) -> list[str]:
    """An original takes its own suffix in a folder, and whichever the user gives it as a file."""
    if source.suffix == SEALED or is_sealed(source):
        return [original_suffix(source, key), *PHOTO_SUFFIXES, *VIDEO_SUFFIXES]
    if source.suffix.lower() in VIDEO_SUFFIXES:
        raise ValueError(
            f"{source} holds no faces to bring back; they are in its {SEALED} file, which is not beside it"
        )
    return [".png"]
