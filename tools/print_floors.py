"""Prints pip constraints that hold each dependency at its declared floor: python tools/print_floors.py"""

import re
import tomllib
from itertools import chain
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    for requirement in chain(project["dependencies"], *project["optional-dependencies"].values()):
        if found := re.fullmatch(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)[^;]*(;.*)?", requirement):
            print(f"{found[1]}=={found[2]}{found[3] or ''}")
