"""Draws the curves of verification and identification with Matplotlib."""

from typing import Any

import numpy as np

from lbpcore._arguments import Array
from lbpcore._extras import import_extra

_MOST_POINTS = 4000
_DET_TICKS = np.array([1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8])


def draw_roc(far: Array, vr: Array, axes: Any, style: dict[str, Any]) -> Any:
    axes, shown = _or_current(axes), _thinned(len(far))
    axes.semilogx(far[shown], vr[shown], **style)
    axes.set(xlabel="False-accept rate", ylabel="Verification rate", ylim=(0, 1.01), xlim=(None, 1))
    return axes


def draw_det(far: Array, vr: Array, axes: Any, style: dict[str, Any]) -> Any:
    """Both axes are in normal deviates, in which normal scores give a straight line."""
    from scipy.special import ndtr, ndtri

    axes, shown = _or_current(axes), _thinned(len(far))
    axes.plot(far[shown], 1 - vr[shown], **style)
    scale = (lambda rates: ndtri(np.clip(rates, 1e-12, 1 - 1e-12))), ndtr
    for name, rates in (("x", far), ("y", 1 - vr)):
        getattr(axes, f"set_{name}scale")("function", functions=scale)
        getattr(axes, f"set_{name}ticks")(_DET_TICKS, [f"{100 * tick:g}%" for tick in _DET_TICKS])
        getattr(axes, f"set_{name}lim")(np.clip(rates[rates > 0].min(initial=0.01), 1e-7, 0.01), 0.8)
    axes.set(xlabel="False-accept rate", ylabel="False-reject rate")
    return axes


def draw_cmc(rates: Array, axes: Any, style: dict[str, Any]) -> Any:
    axes = _or_current(axes)
    axes.semilogx(np.arange(len(rates) + 1) + 1, np.append(rates, 1), **{"drawstyle": "steps-post"} | style)
    axes.set(xlabel="Rank", ylabel="Identification rate", ylim=(0, 1.01))
    return axes


def _or_current(axes: Any) -> Any:
    return import_extra("matplotlib.pyplot", "plot", "Drawing a curve").gca() if axes is None else axes


def _thinned(count: int) -> Array:
    """Indices of a curve's points, of which both ends keep all, as the axes stretch those."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    from_start = np.geomspace(1, count, _MOST_POINTS // 3).round().astype(int) - 1
    return np.unique([from_start, count - 1 - from_start, np.linspace(0, count - 1, len(from_start)).astype(int)])
