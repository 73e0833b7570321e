"""`lbpcore verify`, `enroll` and `identify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lbpcore.cli import options
from lbpcore.cli.batch import Batch
from lbpcore.cli.reporting import announce

if TYPE_CHECKING:
    from lbpcore.verification.face_verifier import FaceVerifier
    from lbpcore.verification.verifier import Verifier

_RATE = click.FloatRange(0, 1, min_open=True, max_open=True)
_model = click.option(
    "--model", type=options.ANY_PATH, help="From `lbpcore train verifier`.  [default: the bundled one]"
)
_gallery = click.option("--gallery", "path", type=options.ANY_PATH, required=True, help="The gallery's file.")


@click.command()
@click.argument("first", type=options.ANY_PATH)
@click.argument("second", type=options.ANY_PATH)
@_model
@click.option("--far", type=_RATE, help="The false-accept rate to allow.  [default: that with the fewest errors]")
@options.as_json
def verify(first: Path, second: Path, model: Path | None, far: float | None, as_json: bool) -> None:
    """Say whether two photos show one person. It is wrong about one time in eleven: decide nothing important by it."""
    from lbpcore.verification.face_verifier import FaceVerifier

    verifier = _load(model) if model else FaceVerifier.pretrained()
    if far is not None:
        verifier.threshold_ = _with_rates(verifier, model).threshold_at_far(far)
    score, same = verifier.verify(first, second)
    result = {"score": score, "same": same, "threshold": verifier.threshold_, "far": None, "threshold_far": None}
    lines = [
        f"{'The same person' if same else 'Different people'}: score {score:.3f}, threshold {verifier.threshold_:.3f}"
    ]
    if isinstance(verifier, FaceVerifier) and verifier.threshold_ is not None:
        own, allowed = map(verifier.false_accept_rate, (score, verifier.threshold_))
        result |= {"far": own, "threshold_far": allowed}
        lines.append(f"False-accept rate: {_rate(own)} at this score, and {_rate(allowed)} at the threshold")
    announce(result, as_json, *lines)


@click.command()
@click.argument("photos", type=options.ANY_PATH, nargs=-1)
@_gallery
@click.option("--name", help="Who the photos show. Without it, each subfolder of a folder names a person.")
@click.option("--remove", metavar="NAME", multiple=True, help="Forget this person first.")
@_model
@options.threads
@options.as_json
def enroll(
    photos: tuple[Path, ...],
    path: Path,
    name: str | None,
    remove: tuple[str, ...],
    model: Path | None,
    threads: int | None,
    as_json: bool,
) -> None:
    """Add each photo's most prominent face to a gallery, or remove people. With neither, list who is in it."""
    from lbpcore.cli.outputs import check_writable
    from lbpcore.io.people import read_people_folder
    from lbpcore.verification.gallery import Gallery, checked_name

    verifier = _with_rates(_load(model), model) if model else None
    gallery = Gallery.load(path, verifier) if path.exists() or not photos else Gallery(verifier)
    if name is not None:
        people = dict.fromkeys(_files(photos), checked_name(name))
    else:
        found = {
            file: who
            for each in photos
            for file, who in (read_people_folder(each) if each.is_dir() else {each: None}).items()
        }
        if nameless := [file for file, who in found.items() if who is None]:
            raise ValueError(f"{nameless[0]} is in no person's subfolder; give --name")
        people = {file: str(who) for file, who in found.items()}
    if people or remove:
        check_writable(path, force=True)
    for each in remove:
        gallery.remove(each)
    batch = Batch(threads)
    if faces := batch.aligned(list(people)):
        templates = gallery.verifier.set_params(n_threads=threads).transform(list(faces.values()))
        gallery.add_templates([people[file] for file in faces], templates)
    if faces or (remove and not batch.errors):
        gallery.save(path)
    else:
        remove = ()
    result = {"enrolled": [{"input": str(file), "name": people[file]} for file in faces], "removed": remove}
    summary = f"Photos enrolled: {len(faces)}. People removed: {len(remove)}."
    batch.finish(result | {"names": gallery.names}, as_json, *([summary] if people or remove else gallery.names))


@click.command()
@click.argument("photos", type=options.ANY_PATH, nargs=-1, required=True)
@_gallery
@click.option("--far", type=_RATE, help="The share of strangers that may be given a name.  [default: 0.05]")
@_model
@options.threads
@options.as_json
def identify(
    photos: tuple[Path, ...], path: Path, far: float | None, model: Path | None, threads: int | None, as_json: bool
) -> None:
    """Name each photo's most prominent face from a gallery, or say that it is unknown."""
    from lbpcore.verification.gallery import Gallery

    gallery = Gallery.load(path, _with_rates(_load(model), model) if model else None)
    gallery.far = far or gallery.far
    batch = Batch(threads)
    faces = batch.aligned(_files(photos))
    matches = (
        gallery.search(gallery.verifier.set_params(n_threads=threads).transform(list(faces.values()))) if faces else []
    )
    found = dict(zip(faces, matches, strict=True))
    rows = [
        {"input": str(file), "name": None, "score": None} | (match._asdict() if match else {})
        for file, match in found.items()
    ]
    lines = (
        f"{file}: {match.name} (score {match.score:.3f})" if match else f"{file}: unknown"
        for file, match in found.items()
    )
    batch.finish({"photos": rows, "threshold": gallery.threshold, "far": gallery.far}, as_json, *lines)


def _load(path: Path) -> "Verifier":
    from lbpcore.models import load
    from lbpcore.verification.verifier import Verifier

    if not isinstance(model := load(path), Verifier):
        raise ValueError(f"{path} holds a {type(model).__name__}, not a verifier")
    return model


def _with_rates(model: "Verifier", path: Path | None) -> "FaceVerifier":
    from lbpcore.verification.face_verifier import FaceVerifier

    if not isinstance(model, FaceVerifier):
        raise ValueError(f"{path} knows no false-accept rates; this needs a model from `lbpcore train verifier`")
    return model


def _files(paths: tuple[Path, ...]) -> list[Path]:
    from lbpcore.images.reading import IMAGE_SUFFIXES
    from lbpcore.storage.files import find_files

    return [file for path in paths for file in (find_files(path, IMAGE_SUFFIXES) if path.is_dir() else [path])]


def _rate(rate: float) -> str:
    return f"{100 * rate:.2g}%" if 1e-5 <= rate < 0.1 else f"{rate:.0%}" if rate >= 0.1 else "under 0.001%"
