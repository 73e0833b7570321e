"""Rebuilds the faces in a file of templates, and tries them on the file's own matcher."""

from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from lbpcore._arguments import Array
from lbpcore._errors import UsageError
from lbpcore._extras import missing_extra
from lbpcore.faces import SIDE
from lbpcore.images.resizing import fit_square
from lbpcore.images.writing import encode_png
from lbpcore.inversion.histograms import invert_histograms
from lbpcore.inversion.neural.runner import Runner
from lbpcore.inversion.templates import TemplateInverter
from lbpcore.storage.files import atomic_write, check_not_inputs, remove_dead_drafts
from lbpcore.storage.keys import Key, optional_key
from lbpcore.storage.sealed_file import is_sealed
from lbpcore.workflows.audit_report import Audit, report
from lbpcore.workflows.batch import Batch, errors_about
from lbpcore.workflows.outputs import check_writable, is_signed
from lbpcore.workflows.stored_templates import StoredTemplates, open_templates

REPORT = "report.html"

_SOFTWARE = "lbpcore audit"
_LEAST_EXAMPLES, _MOST_EXAMPLES = 20, 10_000


def audit_file(
    path: Path, folder: Path, batch: Batch, *, faces: Path | None, model: Path | None, key: Key | None, force: bool
) -> Audit:
    """Writes a report and a picture for each template to `folder`, for their owner alone.

    `model` is a network in place of the bundled one. If none serves, it learns from the photos in `faces`.
    """
    if faces and model:
        raise UsageError("give --faces to learn from, or --model, but not both")
    check_writable(folder / REPORT, force, [path])
    stored = open_templates(path, optional_key(key), batch.n_threads)
    if not stored.names:
        raise ValueError(f"{path} holds no templates")
    targets = [folder / f"face-{number:04}.png" for number in range(1, len(stored.names) + 1)]
    for target in targets:
        check_writable(target, force)

    if stored.suits_network and not (faces and missing_extra(partial(Runner, "histograms", None))):
        with errors_about(path):
            rebuilt = invert_histograms(
                stored.templates, stored.pattern, model=model, n_threads=batch.n_threads, progress=batch.progress
            )
        method = f"the network in {model.name}" if model else "lbpcore's bundled network"
    elif faces:
        rebuilt, count = _learnt_from(faces, stored, targets, batch)
        method = f"a linear map that was learnt from {count:,} other photos"
    else:
        raise ValueError(
            f"{path} is {stored.kind} that no bundled network inverts, so this needs faces to learn from: give --faces "
            "FOLDER, with a few hundred photos of other people or more"
        )

    rows, near_enough = stored.match(rebuilt)
    nearest = [stored.names[row] == name for row, name in zip(rows, stored.names, strict=True)]
    accepted = np.logical_and(nearest, near_enough).tolist()
    chance = sum(count**2 for count in Counter(stored.names).values()) / len(stored.names) ** 2
    pictures = [encode_png(face, _SOFTWARE) for face in rebuilt]
    audit = Audit(path.name, stored, is_sealed(path), method, targets, pictures, nearest, accepted, chance)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    remove_dead_drafts(folder)
    for target, contents in [
        *zip(targets, pictures, strict=True),
        (folder / REPORT, report(audit).encode(errors="replace")),
    ]:
        with atomic_write(target, private=True, tidy=False) as file:
            file.write(contents)
    for stale in set(folder.glob("face-*.png")) - set(targets) if force else ():  # They may be of people since removed.
        if is_signed(_SOFTWARE, stale):
            stale.unlink()
    return audit


def _learnt_from(folder: Path, stored: StoredTemplates, targets: list[Path], batch: Batch) -> tuple[Array, int]:
    """The rebuilt faces, and the number of photos that taught how."""
    photos = batch.photos([folder])
    check_not_inputs(targets, photos)
    examples = stored.examples(photos[:: -(-len(photos) // _MOST_EXAMPLES)], batch)
    if (count := len(examples)) < _LEAST_EXAMPLES:
        raise ValueError(f"{folder} has {count} usable photos, and learning takes at least {_LEAST_EXAMPLES}")
    examples += [np.ascontiguousarray(face[:, ::-1]) for face in examples[: _MOST_EXAMPLES - count]]
    inverter = TemplateInverter(n_threads=batch.n_threads)
    inverter.fit(stored.describe(examples), [fit_square(face, SIDE) for face in examples])
    return inverter.invert(stored.templates), count
