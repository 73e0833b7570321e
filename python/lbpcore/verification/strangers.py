"""How high the strangers of one collection score, from the scores between its own people.

Photos from one camera or studio make everyone in them more alike, by an amount that no model knows beforehand.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from lbpcore._arguments import Array
from lbpcore.verification.false_accepts import level_of

MOST_TEMPLATES = 600
"""A sample of so many measures a collection well enough."""

HIGHEST_THRESHOLD = 0.9
"""However alike a collection's people are, a photo still matches its own copy."""

_STUDIO_DEVIATION, _DEVIATION_WEIGHT = 0.1, 6  # What is assumed until there are far more pairs than this.
_MEAN_WEIGHT = 2  # An assumed mean counts as much as so many people.


class Strangers(NamedTuple):
    """The distribution of artanh(score) between different people."""

    mean: float
    deviation: float
    people: int

    @classmethod
    def among(cls, templates: Array, people: Array, assumed_mean: float | None = None) -> Self:
        """`people` has a label for each template. While they are few, the mean leans on `assumed_mean`."""
        labels = np.unique(people, return_inverse=True)[1]
        count = int(labels.max(initial=0)) + 1
        levels = level_of((templates @ templates.T)[labels[:, None] < labels])
        mean, variance = (levels.mean(), levels.var()) if len(levels) else (0, 0)
        pairs = math.comb(count, 2)
        variance = (pairs * variance + _DEVIATION_WEIGHT * _STUDIO_DEVIATION**2) / (
            max(pairs - 1, 0) + _DEVIATION_WEIGHT
        )
        if assumed_mean is not None:
            mean += max(0, assumed_mean - mean) * _MEAN_WEIGHT / (count - 1 + _MEAN_WEIGHT)
        return cls(float(mean), math.sqrt(variance), count)

    def threshold(self, rate: float) -> float:
        """The score that this share of strangers reach, by Student's t, which is cautious when the people are few."""
        deviations = -stdtrit(self.people + _DEVIATION_WEIGHT, rate) * math.sqrt(1 + 1 / self.people)
        return min(HIGHEST_THRESHOLD, math.tanh(self.mean + deviations * self.deviation))


def sample_of(count: int) -> Array:
    """Indices that are spread evenly over a collection."""
    return np.linspace(0, count - 1, min(count, MOST_TEMPLATES)).astype(np.int64)
