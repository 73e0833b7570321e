"""`lbpcore verify`, `enroll` and `identify`."""

from pathlib import Path
from typing import Any

import click

from lbpcore.cli import options
from lbpcore.cli.batches import destination, finish, new_batch
from lbpcore.cli.detectors import detector_from
from lbpcore.cli.reporting import announce
from lbpcore.faces import Face
from lbpcore.verification.gallery import Match
from lbpcore.workflows.people import enroll_files, from_the_left, identify_files, load_verifier, with_rates

_HEADINGS = {"same": "The same person", "different": "Different people", "unsure": "Unsure"}
_gallery = click.option("--gallery", "path", type=options.ANY_PATH, required=True, help="The gallery's file.")


@click.command()
@click.argument("first", type=options.ANY_PATH)
@click.argument("second", type=options.ANY_PATH)
@options.verifier
@click.option("--far", type=options.RATE, help="The share of strangers that may be called the same.  [default: 0.01]")
@options.as_json
def verify(first: Path, second: Path, model: Path | None, far: float | None, as_json: bool) -> None:
    """Say whether two photos show one person, or why that is unsure. It can err: decide nothing important by it."""
    verifier = load_verifier(model)
    decision = (verifier if far is None else with_rates(verifier, model)).verify(first, second, far=far)
    result = {name: getattr(decision, name) for name in ("verdict", "reason", "same", "score", "threshold", "far")}
    heading = _HEADINGS[decision.verdict] + (f" ({decision.reason})" if decision.reason else "")
    lines = [f"{heading}: score {decision.score:.3f}, threshold {decision.threshold:.3f}"]
    if decision.far is not None:
        source = (
            f"the photos that {model} was calibrated on" if model else "LFW's news photos and degraded copies of them"
        )
        result["far_measured_on"] = source
        lines.append(f"False-accept rate: at most {_percent(decision.far)} at this score, measured on {source}")
    announce(result, as_json, *lines)


@click.command()
@click.argument("photos", type=options.ANY_PATH, nargs=-1)
@_gallery
@options.sealing_key
@click.option("--name", help="Who the photos show. Without it, each subfolder of a folder names a person.")
@click.option(
    "--face", type=options.POSITIVE, help="Which of one photo's faces, counted from the left as identify does."
)
@click.option("--remove", metavar="NAME", multiple=True, help="Forget this person first.")
@options.verifier
@options.detector
@options.threads
@options.as_json
def enroll(
    photos: tuple[Path, ...],
    path: Path,
    key: str | None,
    name: str | None,
    face: int | None,
    remove: tuple[str, ...],
    model: Path | None,
    detector_name: str,
    threads: int | None,
    as_json: bool,
) -> None:
    """Add each photo's most prominent face to a gallery, or remove people. With neither, list who is in it.

    A photo with two faces of like size is refused, until --face chooses one. Faces can be rebuilt from a
    gallery, unless --key seals it.
    """
    batch = new_batch(threads)
    gallery, added, removed = enroll_files(
        photos,
        path,
        batch,
        name=name,
        face=face,
        remove=remove,
        model=model,
        key=key,
        detector=detector_from(detector_name) if photos else None,
    )
    enrolled = [{"input": str(file), "name": person} for file, person in added.items()]
    summary = f"Photos enrolled: {len(added)}. People removed: {len(removed)}."
    result: dict[str, object] = {"enrolled": enrolled, "removed": removed, "names": gallery.names}
    finish(batch, result, as_json, *([summary] if photos or remove else gallery.names))


@click.command()
@click.argument("photos", type=options.ANY_PATH, nargs=-1, required=True)
@_gallery
@options.sealing_key
@click.option("--far", type=options.RATE, help="The share of strangers that may be given a name.  [default: 0.05]")
@options.verifier
@options.detector
@click.option("--draw", type=options.ANY_PATH, help="A file or folder for copies of the photos with the names drawn.")
@options.common
def identify(
    photos: tuple[Path, ...],
    path: Path,
    key: str | None,
    far: float | None,
    model: Path | None,
    detector_name: str,
    draw: Path | None,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Name every face in each photo from a gallery, or say that it is unknown. The most prominent comes first."""
    batch, drawings = new_batch(threads), destination(draw, force, False) if draw else None
    gallery, found = identify_files(
        photos, path, batch, far=far, model=model, key=key, detector=detector_from(detector_name), drawings=drawings
    )
    faces = {file: _described(each) for file, each in found.items()}
    rows = [
        {"input": str(file), "name": each[0]["name"], "score": each[0]["score"], "faces": each}
        for file, each in faces.items()
    ]
    lines = (f"{file}: {_line(face, len(each) > 1)}" for file, each in faces.items() for face in each)
    finish(batch, {"photos": rows, "threshold": gallery.threshold, "far": gallery.far}, as_json, *lines)


def _described(found: list[tuple[Face, Match | None]]) -> list[dict[str, Any]]:
    numbers = {face: number for number, face in enumerate(from_the_left(face for face, _ in found), 1)}
    return [
        {"face": numbers[face], "box": list(map(round, face.box)), "name": None, "score": None}
        | (match._asdict() if match else {})
        for face, match in found
    ]


def _line(face: dict[str, Any], with_place: bool) -> str:
    who = "unknown" if face["name"] is None else f"{face['name']} (score {face['score']:.3f})"
    return f"{who}, face {face['face']} at {','.join(map(str, face['box']))}" if with_place else who


def _percent(rate: float) -> str:
    return f"{100 * rate:.2g}%" if rate < 0.1 else f"{rate:.0%}"
