"""Files of comparison scores: one column, CSV with or without a header, or bob.measure's four and five columns."""

import csv
import math
import re
from array import array
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from lbpcore.storage.files import check_regular, check_size

_MAX_BYTES = 2**32
_MAX_LINE = 2**16
_SAMPLE = 1000  # So many rows decide which column is which.
_FAILURES = {"", "na", "n/a", "#n/a", "none", "null", "fail", "failed", "fta", "error"}
_SCORE_NAME = re.compile(r"scores?|similarity|sim|distances?|dist|confidence")
_LABEL_NAMES = ("label", "same", "is_same", "genuine", "is_genuine", "mated", "match", "is_match", "target", "y_true")
_LABELS = dict.fromkeys(("1", "1.0", "+1", "true", "yes", "same", "genuine", "mated", "target", "match"), True)
_LABELS |= dict.fromkeys(("0", "0.0", "-1", "-1.0", "false", "no", "different", "impostor", "imposter"), False)
_LABELS |= dict.fromkeys(("nonmated", "non-mated", "nontarget", "nonmatch", "non-match"), False)
_ID_NAMES = (("probe_subject_id", "bio_ref_subject_id"), ("probe_reference_id", "bio_ref_reference_id"))
_HEADER_HINT = "; only comments may come before the header, which is one line"

_Row = list[str]


class Scores(NamedTuple):
    values: NDArray[np.float64]
    """NaN stands for a failed comparison."""
    genuine: NDArray[np.bool_] | None
    """Whether each pair shows one person, if the file says."""


def read_scores(path: Path, column: str | None = None) -> Scores:
    """`column` is the scores' name in the header, or their place from 1. It is needed only where that is unclear."""
    check_regular(path)
    check_size(path, _MAX_BYTES)
    try:
        with path.open(encoding="utf-8-sig") as file:
            return _Table(path, file).scores(column)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text") from error
    except csv.Error as error:
        raise ValueError(f"{path} is not a table: {error}") from error


class _Table:
    def __init__(self, path: Path, file: TextIO) -> None:
        self._path, self._line = path, 0
        lines = self._numbered(file)
        first = list(islice(lines, _SAMPLE))
        if not first:
            raise ValueError(f"{path} holds no scores")
        self._delimiter = _delimiter_of([text for _, text in first])
        if self._delimiter == "," and all(
            re.fullmatch(r"\s*-?\d+,\d+([eE][-+]?\d+)?\s*", text) for _, text in first[1:] or first
        ):
            raise ValueError(f"{path} may have two columns, or one with decimal commas; write its scores with a point")
        sample = list(self._split(iter(first)))
        self._width = len(sample[0])
        self._names = [name.strip().lower() for name in sample[0]] if self._is_header(sample) else []
        self._sample = [row for row in sample[bool(self._names) :] if len(row) == self._width]
        self._rows = islice(self._split(chain(first, lines)), bool(self._names), None)

    def scores(self, column: str | None) -> Scores:
        place = self._score_column(column)
        is_genuine, values, labels = self._labeller(place), array("d"), array("b")
        for row in self._rows:
            if len(row) != self._width:
                raise self._error(
                    f"it has {len(row)} columns, and the first line has {self._width}" + _HEADER_HINT * (not values)
                )
            if (value := self._number(row[place])) is None:
                raise self._error(f"{row[place][:80]!r} is not a score" + _HEADER_HINT * (not values))
            values.append(value)
            if is_genuine:
                labels.append(is_genuine(row))
        if not values:
            raise ValueError(f"{self._path} holds no scores")
        return Scores(np.frombuffer(values), np.frombuffer(labels, bool) if is_genuine else None)

    def _numbered(self, file: TextIO) -> Iterator[tuple[int, str]]:
        """The lines that are neither blank nor comments."""
        for number, text in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), 1):
            if len(text) == _MAX_LINE or "\0" in text:
                raise ValueError(
                    f"{self._path}, line {number}: it is no line of UTF-8 text under {_MAX_LINE:,} characters"
                )
            if text.strip(" \t\n,;") and (not text.lstrip().startswith("#") or text.upper().startswith("#N/A")):
                yield number, text

    def _split(self, lines: Iterator[tuple[int, str]]) -> Iterator[_Row]:
        def texts() -> Iterator[str]:
            for self._line, text in lines:
                yield text

        if self._delimiter is None:
            return map(str.split, texts())
        return csv.reader(texts(), delimiter=self._delimiter, skipinitialspace=True)

    def _number(self, text: str) -> float | None:
        try:
            return float(text if self._delimiter == "," else text.replace(",", "."))
        except ValueError:
            bare = text.strip(' "').replace("\N{MINUS SIGN}", "-")
            return math.nan if bare.lower() in _FAILURES else None if bare == text else self._number(bare)

    def _is_header(self, sample: list[_Row]) -> bool:
        if len(sample) < 2:
            return all(self._number(cell) is None for cell in sample[0])
        is_named = (
            self._number(name) is None and self._number(cell) is not None
            for name, cell in zip(*sample[:2], strict=False)
        )
        # pandas gives the index no name, and a lone column the name 0.
        return sample[0] == ["", "0"] or (
            any(is_named) and not any(re.fullmatch(r"\s*-?\d*[.,]\d+\s*", cell) for cell in sample[0])
        )

    def _score_column(self, column: str | None) -> int:
        if column is not None:
            places = {str(place + 1): place for place in range(self._width)} | {
                name: place for place, name in enumerate(self._names)
            }
            if (name := column.strip().lower()) not in places:
                raise ValueError(f"{self._path} has no column {column!r}")
            return places[name]
        named = [place for place, name in enumerate(self._names) if _SCORE_NAME.fullmatch(name)]
        columns = ([self._number(row[place]) for row in self._sample] for place in range(self._width))
        numeric = {place: values for place, values in enumerate(columns) if None not in values}
        fractional = [place for place, values in numeric.items() if any(value and value % 1 > 0 for value in values)]
        if len(found := named or fractional) > 1:
            raise ValueError(
                f"{self._path} has {len(found)} columns that could be the scores; choose one with --column"
            )
        return found[0] if found else self._width - 1

    def _labeller(self, scores: int) -> Callable[[_Row], bool] | None:
        def by_ids(first: int, second: int) -> Callable[[_Row], bool]:
            return lambda row: row[first] == row[second]

        def by_label(place: int) -> Callable[[_Row], bool]:
            def label(row: _Row) -> bool:
                if (word := row[place].strip().lower()) not in _LABELS:
                    raise self._error(f"{row[place][:80]!r} does not say whether the pair is genuine")
                return _LABELS[word]

            return label

        for names in _ID_NAMES:
            if set(names) <= set(self._names):
                return by_ids(*map(self._names.index, names))
        if not self._names and self._width in (4, 5) and scores == self._width - 1:
            is_genuine = by_ids(0, self._width - 3)  # The claimed identity, and the real one.
            if self._delimiter is None or any(map(is_genuine, self._sample)):
                return is_genuine
        for place in (place for place in range(self._width) if place != scores):
            is_candidate = self._names[place] in _LABEL_NAMES if self._names else self._width == 2
            known = [row[place].strip().lower() in _LABELS for row in self._sample]
            if is_candidate and sum(known) > 0.9 * len(known):
                return by_label(place)
        return None

    def _error(self, cause: str) -> ValueError:
        return ValueError(f"{self._path}, line {self._line}: {cause}")


def _delimiter_of(lines: list[str]) -> str | None:
    """The first that every line has, or None for spaces."""
    return next((mark for mark in "\t;," if all(mark in line for line in lines)), None)
