"""How often two different people reach a score."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from lbpcore import _core
from lbpcore._arguments import Array
from lbpcore.storage.layout import Entry

_POINTS = 200
_LAST_COUNT = 30  # Fewer scores than this give too rough a rate.
_TAIL_COUNT = 300
_FAR_LEVEL = 8.0  # Its tanh is as near to 1 as float32 cosines come.


@dataclass(frozen=True, eq=False)
class FalseAccepts:
    """A curve through measured rates, which goes on beyond them with an exponential tail in artanh(score)."""

    layout: ClassVar = {"levels": Entry(("levels",)), "log_rates": Entry(("levels",))}
    optional: ClassVar = True

    levels: Array
    """Rising artanh(score)."""
    log_rates: Array

    @classmethod
    def of_impostors(cls, scores: Array) -> Self:
        return cls.of_levels(level_of(scores))

    @classmethod
    def of_levels(cls, unsorted: Array) -> Self:
        levels = np.sort(unsorted)[::-1]
        last, tail = (min(count, -(-len(levels) // share)) for count, share in ((_LAST_COUNT, 20), (_TAIL_COUNT, 10)))
        counts = np.unique(np.geomspace(last, len(levels), _POINTS).round().astype(int))[::-1]
        # An exponential's scale is its mean excess over any level.
        scale = max(0.01, float(np.mean(levels[:tail] - levels[min(tail, len(levels) - 1)])))
        log_rates = np.log(counts / len(levels))
        end = log_rates[-1] - (_FAR_LEVEL - levels[last - 1]) / scale
        return cls(np.append(levels[counts - 1], _FAR_LEVEL), np.append(log_rates, end))

    def rate(self, score: float) -> float:
        return _core.rate_at(self.levels.tolist(), self.log_rates.tolist(), float(level_of(score)))

    def threshold(self, rate: float) -> float:
        return float(np.tanh(_core.level_at(self.levels.tolist(), self.log_rates.tolist(), rate)))


def level_of(scores: Array | float) -> Array:
    """artanh(score), in which strangers' scores are close to normal."""
    return np.asarray(np.arctanh(np.clip(scores, -0.999999, 0.999999), dtype=np.float64))
