"""The two files that every experiment writes."""

import json
from pathlib import Path
from typing import Any

from lbpcore.io.files import atomic_write

RESULT_FILES = ("results.json", "report.md")


def write_results(folder: Path, results: dict[str, Any], report: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in zip(RESULT_FILES, (json.dumps(results, indent=2), report), strict=True):
        with atomic_write(folder / name) as file:
            file.write(f"{text}\n".encode())
