"""`lbpcore sort`."""

from pathlib import Path

import click

from lbpcore.cli import options
from lbpcore.cli.batches import counted, finish, new_batch
from lbpcore.cli.detectors import detector_from
from lbpcore.workflows.sorting import Group, sort_files


@click.command()
@click.argument("photos", type=options.ANY_PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help="A folder.")
@click.option("--link", is_flag=True, help="Make symbolic links to the photos, not copies.")
@click.option("--min-photos", type=options.POSITIVE, default=1, help="Leave out people who are in fewer photos.")
@options.verifier
@options.detector
@options.common
def sort(
    photos: tuple[Path, ...],
    output: Path,
    link: bool,
    min_photos: int,
    model: Path | None,
    detector_name: str,
    threads: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Group photos by person, with no labels. Each person gets a subfolder and a contact sheet, the most seen first.

    A photo of several people goes to each of them. The photos themselves are never moved or changed.
    """
    batch, detector = new_batch(threads), detector_from(detector_name)
    groups, left_out = sort_files(
        photos, output, batch, link=link, least_photos=min_photos, force=force, model=model, detector=detector
    )
    sizes = [len(group.members) for group in groups]
    lines = [f"Sorted {counted(sum(sizes), 'face')} into {counted(len(groups), 'group')} in {output}"]
    if 0 < sizes.count(1) < len(sizes):
        lines.append(f"Only one face is in each group from {groups[-sizes.count(1)].folder.name} on")
    if left_out:
        cause = "no face" if min_photos == 1 else f"nobody who is in {min_photos} photos"
        lines.append(f"Left out {counted(len(left_out), 'photo')} with {cause}")
    finish(batch, {"groups": list(map(_described, groups)), "left_out": list(map(str, left_out))}, as_json, *lines)


def _described(group: Group) -> dict[str, object]:
    targets = group.targets
    faces = [
        {"input": str(photo), "output": str(targets[photo]), "box": list(map(round, face.box))}
        for photo, face, _ in group.members
    ]
    return {"folder": str(group.folder), "sheet": str(group.sheet), "faces": faces}
