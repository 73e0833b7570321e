"""Sorting photo files into a folder for each person."""

import filecmp
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lbpcore._arguments import Array
from lbpcore._errors import UsageError
from lbpcore._parallel import PHOTOS_PER_PROCESS
from lbpcore.faces import Detector, Face
from lbpcore.faces.alignment import align_all
from lbpcore.faces.cropping import thumbnail
from lbpcore.images.drawing import contact_sheet
from lbpcore.images.reading import read_shown
from lbpcore.images.writing import encode_png
from lbpcore.storage.files import atomic_write
from lbpcore.verification.grouping import checked_for_grouping, group_aligned
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import Destination, check_writable, find_sources, is_signed
from lbpcore.workflows.people import given_face_verifier, working_detector

_SOFTWARE = "lbpcore sort"
_RESULT = re.compile(r"person-\d+(\.png)?")


class Member(NamedTuple):
    photo: Path
    face: Face
    thumbnail: Array


@dataclass(frozen=True, eq=False)
class Group:
    """One person's faces, and the folder for their photos."""

    folder: Path
    members: list[Member]

    def __str__(self) -> str:
        return str(self.folder)

    @property
    def sheet(self) -> Path:
        return self.folder.with_suffix(".png")

    @property
    def targets(self) -> dict[Path, Path]:
        """Where each photo goes. A name that is taken gets a number, and some file systems ignore case."""
        taken: dict[str, tuple[Path, Path]] = {}
        repeats: dict[str, int] = defaultdict(lambda: 1)
        for photo in dict.fromkeys(member.photo for member in self.members):
            name = photo.name
            while name.casefold() in taken:
                repeats[photo.name] += 1
                name = f"{photo.stem} ({repeats[photo.name]}){photo.suffix}"
            taken[name.casefold()] = photo, self.folder / name
        return dict(taken.values())


class Sorted(NamedTuple):
    groups: list[Group]
    left_out: list[Path]
    """The photos that are in no group, as they have no face or only those of people who are in too few photos."""


def sort_files(
    inputs: Sequence[Path],
    folder: Path,
    batch: Batch,
    *,
    link: bool = False,
    least_photos: int = 1,
    force: bool = False,
    model: Path | None = None,
    detector: Detector | None = None,
) -> Sorted:
    """Copies or links each photo into the subfolder of each person in it, and writes a contact sheet beside that."""
    if (destination := Destination(folder)).is_file:
        raise UsageError(f"{folder} is named like a file; name a folder")
    verifier = checked_for_grouping(given_face_verifier(model))
    earlier = {path for path in folder.resolve().glob("person-*") if _RESULT.fullmatch(path.name)}
    if earlier and not force:
        raise FileExistsError(f"{folder} already has groups; --force replaces them")
    check_writable(folder / "person-1.png", force=True)
    sources = find_sources(inputs, [destination], partial(_lies_in, earlier), batch)
    _check_replaceable(earlier, sources)

    work = partial(_faces_of, working_detector(detector), batch.threads_for_each(sources))
    found = batch.each("Searching", work, sources, PHOTOS_PER_PROCESS)
    people: dict[int, list[Member]] = defaultdict(list)
    numbers = group_aligned([aligned for _, aligned in found.values()], verifier, batch.n_threads)
    for (members, _), groups in zip(found.values(), numbers, strict=True):
        for member, number in zip(members, groups, strict=True):
            people[number].append(member)
    kept = [each for _, each in sorted(people.items()) if len({member.photo for member in each}) >= least_photos]

    if kept:
        _check_replaceable(earlier, sources)  # The search may have taken hours.
        for path in earlier:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    digits = max(2, len(str(len(kept))))
    planned = [Group(folder / f"person-{number:0{digits}}", each) for number, each in enumerate(kept, 1)]
    written = batch.each("Writing", partial(_write, link), planned)
    placed = {member.photo for each in kept for member in each}
    return Sorted(list(written), [photo for photo in found if photo not in placed])


def _faces_of(detector: Detector, n_threads: int | None, path: Path) -> tuple[list[Member], Array]:
    faces, aligned = align_all(pixels := read_shown(path), detector, n_threads, "group")
    return [Member(path, face, thumbnail(pixels, face)) for face in faces], aligned


def _write(link: bool, group: Group) -> None:
    group.folder.mkdir(parents=True)
    for photo, target in (targets := group.targets).items():
        if link:
            target.symlink_to(photo.resolve())
            continue
        with photo.open("rb") as original, atomic_write(target, private=True, tidy=False) as copy:
            shutil.copyfileobj(original, copy)
        shutil.copystat(photo, target)
    captions = [targets[member.photo].stem for member in group.members]
    with atomic_write(group.sheet, tidy=False) as file:
        file.write(encode_png(contact_sheet([member.thumbnail for member in group.members], captions), _SOFTWARE))


def _lies_in(results: set[Path], path: Path) -> bool:
    """Whether the file, or the one that it links to, is one of these or below one."""
    places = Path(os.path.realpath(path.parent)) / path.name, Path(os.path.realpath(path))
    return any(not results.isdisjoint([place, *place.parents]) for place in places)


def _check_replaceable(earlier: set[Path], sources: Sequence[Path]) -> None:
    """Fails unless all that the earlier groups hold is links, contact sheets and copies of these photos."""
    by_size = defaultdict(list)
    for source in filter(Path.is_file, sources) if earlier else ():
        if _lies_in(earlier, source):
            raise ValueError(f"{source} is an input, and would be removed with the earlier groups; name another folder")
        by_size[source.stat().st_size].append(source)
    for file in sorted(file for path in earlier for file in (path, *path.rglob("*"))):
        if file.is_symlink() or file.is_dir() or is_signed(_SOFTWARE, file):
            continue
        if not any(filecmp.cmp(file, source, shallow=False) for source in by_size[file.stat().st_size]):
            raise ValueError(
                f"{file} is no copy of an input, and --force would lose it; move it, or name another folder"
            )
