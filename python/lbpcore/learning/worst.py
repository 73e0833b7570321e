"""The samples that a streamed fit explains least well."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lbpcore._arguments import Array


@dataclass(frozen=True, eq=False)
class Worst:
    """The few rows with the largest errors, largest first."""

    rows: Array
    errors: Array
    most: int

    @classmethod
    def among(cls, rows: Array, errors: Array, most: int) -> Self:
        order = np.argsort(-errors, kind="stable")[:most]
        return cls(rows[order], errors[order], most)

    def __add__(self, other: Self) -> Self:
        return self.among(
            np.concatenate([self.rows, other.rows]), np.concatenate([self.errors, other.errors]), self.most
        )
