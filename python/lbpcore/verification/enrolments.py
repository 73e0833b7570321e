"""A gallery's rows, its record of removals, and the rule by which copies of both are merged."""

import hashlib
import json
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from lbpcore._arguments import Array


@dataclass(frozen=True, eq=False)
class Enrolments:
    """A row for each enrolled photo."""

    names: Array
    templates: Array
    ids: Array
    """A hash of each name and template, by which writers recognise each other's rows."""
    times: Array
    """When each was enrolled, in nanoseconds since 1970."""

    @classmethod
    def of(cls, names: list[str], templates: Array, when: int) -> Self:
        rows = zip(names, templates.astype("<f4"), strict=True)
        ids = b"".join(hashlib.sha256(row.tobytes() + json.dumps(name).encode()).digest()[:8] for name, row in rows)
        times = np.full(len(names), when, np.int64)
        return cls(np.array(names, dtype=object), templates, np.frombuffer(ids, "<u8"), times)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """A row that is repeated counts once, with its latest time."""
        whole = cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
        latest = _latest_of_each(whole.ids, whole.times)
        return whole if len(latest) == len(whole.ids) else whole.where(latest)

    def where(self, which: Array) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    def named(self, names: Collection[str]) -> Array:
        return np.array([name in names for name in self.names], bool)


@dataclass(frozen=True, eq=False)
class Removals:
    """The id of each row that was removed, and when. An id gives away neither the name nor the template."""

    ids: Array
    times: Array

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0, np.uint64), np.empty(0, np.int64))

    def __or__(self, other: Self) -> Self:
        ids, times = np.concatenate([self.ids, other.ids]), np.concatenate([self.times, other.times])
        latest = _latest_of_each(ids, times)
        return type(self)(ids[latest], times[latest])


def removal_times(rows: Enrolments, removals: Removals, people: Mapping[str, int]) -> dict[str, int]:
    """When each person was last removed: by `people`, or by the record of any of their rows among these."""
    times = dict(people)
    _, in_rows, in_record = np.intersect1d(rows.ids, removals.ids, return_indices=True)
    for name, when in zip(rows.names[in_rows], removals.times[in_record].tolist(), strict=True):
        times[name] = max(when, times.get(name, when))
    return times


def apply_removals(rows: Enrolments, removals: Removals, people: Mapping[str, int]) -> tuple[Enrolments, Removals]:
    """The rows that stay, and the record with those that go.

    A removal is of a person, so it takes every row of that name which was enrolled by then, recorded or not.
    """
    removed_at = removal_times(rows, removals, people)
    if not removed_at:
        return rows, removals
    limits = np.array([removed_at.get(name, -1) for name in rows.names], np.int64)
    gone = rows.times <= limits
    return rows.where(~gone), removals | Removals(rows.ids[gone], limits[gone])


def time_after(*earlier: Array | int) -> int:
    """The present, but later than all of these, so that a clock which is behind cannot reverse the order of events."""
    return max(time.time_ns(), *(int(np.max(each, initial=0)) + 1 for each in earlier))


def _latest_of_each(ids: Array, times: Array) -> Array:
    """The index of each id's latest entry, in the order of the entries."""
    order = np.argsort(-times, kind="stable")
    return np.sort(order[np.unique(ids[order], return_index=True)[1]])
