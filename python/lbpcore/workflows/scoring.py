"""From files of scores to a verifier's rates and curves."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lbpcore._arguments import Array
from lbpcore.experiments.results import RESULT_FILES, new_figure, table, write_figure, write_results
from lbpcore.io.scores import read_scores
from lbpcore.metrics import Verification, verification
from lbpcore.metrics.roc import Failed
from lbpcore.workflows.outputs import check_writable

FARS = (0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6)
OUTPUTS = (*RESULT_FILES, "roc.png", "det.png", "scores.png")

_LEAST_AUC = 0.4  # Even a useless verifier is near 0.5.


def score_files(
    first: Path,
    second: Path | None,
    *,
    distances: bool,
    failed: Failed,
    fars: Sequence[float],
    column: str | None,
    output: Path | None,
    force: bool,
) -> tuple[dict[str, Any], str]:
    """The results and their report, from genuine and impostor scores, or from one file that labels its own.

    With `output`, both are written to that folder with the curves.
    """
    if output:
        for name in OUTPUTS:
            check_writable(output / name, force, filter(None, [first, second]))
        new_figure()  # A missing extra should not wait for the end.
    genuine, impostor = _from_two(first, second, column) if second else _from_one(first, column)
    roc = verification(genuine, impostor, distances=distances, failed=failed)
    counts = {"genuine": len(genuine), "impostor": len(impostor)}
    failures = {
        name: int(np.count_nonzero(~np.isfinite(each))) for name, each in zip(counts, (genuine, impostor), strict=True)
    }
    scored = verification(genuine, impostor, distances=distances, failed="skip") if any(failures.values()) else roc
    if (auc := scored.auc) < _LEAST_AUC:
        advice = "leave out --distances" if distances else "give --distances"
        raise ValueError(
            f"the impostors seem more alike than the genuine pairs (AUC {auc:.3f}); {advice}, or swap the two kinds"
        )
    measurable = [far for far in fars or FARS if fars or far * roc.impostors[-1] >= 1]
    rates = [
        {"far": far, "threshold": float(roc.threshold_at_far(far)), "vr": roc.vr_at_far(far)} for far in measurable
    ]
    results = counts | {"failed": failures, "auc": roc.auc, "eer": roc.eer, "best_threshold": float(roc.best_threshold)}
    results |= {"distances": distances, "rates": rates}
    report = _report(results, failed)
    if output:
        write_results(output, results, report)
        _draw(roc, genuine, impostor, output)
    return results, report


def _from_one(path: Path, column: str | None) -> tuple[Array, Array]:
    values, is_genuine = read_scores(path, column)
    if is_genuine is None:
        raise ValueError(f"{path} does not say which pairs are genuine; give a file of each kind")
    if is_genuine.all() or not is_genuine.any():
        raise ValueError(
            f"{path} has only {'genuine' if is_genuine[0] else 'impostor'} pairs; give the others' file too"
        )
    return values[is_genuine], values[~is_genuine]


def _from_two(first: Path, second: Path, column: str | None) -> tuple[Array, Array]:
    genuine, impostor = read_scores(first, column), read_scores(second, column)
    for path, (_, labels) in ((first, genuine), (second, impostor)):
        if labels is not None and labels.any() and not labels.all():
            raise ValueError(f"{path} has both genuine and impostor pairs; give it alone")
    if impostor.genuine is not None and impostor.genuine.all():
        raise ValueError(f"{second} says that its pairs are genuine, but the impostors' file comes second")
    return genuine.values, impostor.values


def _report(results: dict[str, Any], failed: Failed) -> str:
    lines = [f"{results['genuine']:,} genuine and {results['impostor']:,} impostor pairs"]
    if any(failures := results["failed"].values()):
        fate = "count as rejected" if failed == "reject" else "are left out"
        lines.append("Failed comparisons, which {}: {:,} genuine and {:,} impostor".format(fate, *failures))
    lines += [f"AUC: {results['auc']:.4f}", f"EER: {results['eer']:.3%}"]
    lines += [f"The threshold with the least sum of error rates: {results['best_threshold']:.10g}"]
    rows = [
        [
            f"{100 * row['far']:g}%",
            f"{row['vr']:.2%}",
            f"{1 - row['vr']:.2%}",
            _rule(row["threshold"], results["distances"]),
        ]
        for row in results["rates"]
    ]
    return "\n".join(
        lines + (["", *table(["False accepts", "Verified", "False rejects", "Accepted"], rows)] if rows else [])
    )


def _rule(threshold: float, distances: bool) -> str:
    """Exactly what is accepted. A threshold often lies just beyond a score, which is shorter to write."""
    sign, beyond = "<" if distances else ">", math.nextafter(threshold, math.inf if distances else -math.inf)
    return min(f"{sign}= {threshold!r}", f"{sign} {beyond!r}", key=len)


def _draw(roc: Verification, genuine: Array, impostor: Array, folder: Path) -> None:
    figures = {name: new_figure() for name in ("roc", "det", "scores")}
    roc.plot("roc", figures["roc"].add_subplot(), label=f"AUC {roc.auc:.4f}")
    roc.plot("det", figures["det"].add_subplot(), label=f"EER {roc.eer:.2%}")
    axes = figures["scores"].add_subplot(xlabel="Distance" if roc.distances else "Score", ylabel="Density")
    finite = {"Genuine": genuine[np.isfinite(genuine)], "Impostor": impostor[np.isfinite(impostor)]}
    edges = np.histogram_bin_edges(np.concatenate(list(finite.values())), 80)
    for label, scores in finite.items():
        axes.stairs(*np.histogram(scores, edges, density=True), fill=True, alpha=0.5, label=label)
    for name, figure in figures.items():
        write_figure(folder / f"{name}.png", figure, "best")
