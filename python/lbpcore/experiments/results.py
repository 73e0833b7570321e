"""The files that experiments write: results, a report of tables, and figures."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lbpcore._extras import import_extra
from lbpcore.storage.files import atomic_write

RESULT_FILES = ("results.json", "report.md")


def write_results(folder: Path, results: dict[str, Any], report: str) -> None:
    for name, text in zip(RESULT_FILES, (json.dumps(results, indent=2), report), strict=True):
        with atomic_write(folder / name) as file:
            file.write(f"{text}\n".encode())


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Lines of Markdown."""
    return [f"| {' | '.join(line)} |" for line in (columns, ["---"] * len(columns), *rows)]


def new_figure(width: float = 6.4, height: float = 4.8) -> Any:
    figures = import_extra("matplotlib.figure", "plot", "Drawing the figures")
    return figures.Figure(figsize=(width, height), layout="constrained")


def write_figure(path: Path, figure: Any, legend: str = "lower right") -> None:
    for axes in figure.axes:
        axes.legend(loc=legend)
        axes.grid(alpha=0.3)
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=120)
