"""Writes the Python API page from the package's signatures and docstrings: python tools/write_api.py docs/api.md"""

import inspect
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

MODULES = {
    "lbpcore": None,
    "lbpcore.faces": None,
    "lbpcore.metrics": None,
    "lbpcore.privacy": ["find_faces", "save_key"],
    "lbpcore.video": ["find_tracks"],
    "lbpcore.compat.skimage": ["local_binary_pattern"],
    "lbpcore.compat.opencv": ["LBPHFaceRecognizer"],
}
"""With the names to list, or None for those of `__all__`."""
INTERNAL = {
    "KSVD.block_rows",
    "KSVD.fit_rows",
    "FaceVerifier.fit_examples",
    "Checkpoint.open",
    "Checkpoint.due",
    "Checkpoint.write",
}
MADE_FOR_YOU = {"Pattern", "Verification", "AllPairs", "Detector"}
INTRODUCTION = """# The Python API

`tools/write_api.py` writes this page. `help()` on a name gives its parameters in full, and the package is typed.

- Rows are samples, atoms and centroids. An image is the last two axes, and leading axes are a batch.
- float32 is computed in float32, and float64 in float64. Integers become float32, or float64 beyond 2<sup>24</sup>.
- `n_threads=None` takes all cores, and never changes a result. `progress` is a function of (done, total), or True.
- Estimators also have scikit-learn's `get_params` and `set_params`, and its `fit_transform` where that applies.
- Bad input is a `ValueError` or a `TypeError`, a job too large a `MemoryError`, and a missing extra an `ImportError`.
"""


def entry(name: str, value: Any) -> str:
    if isinstance(value, property) or name in MADE_FOR_YOU:
        arguments = ""
    else:
        signature = inspect.signature(value)
        plain = (each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self")
        arguments = str(inspect.Signature(list(plain)))
    summary = " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())
    return f"`{name}{arguments}`" + (f": {summary}" if summary else "")


def members(kind: type) -> Iterator[str]:
    bases = [kind] if kind.__name__ == "AllPairs" else kind.__mro__  # Its base has an entry of its own.
    own = (name for base in bases if base.__module__.startswith("lbpcore") for name in vars(base))
    for name in dict.fromkeys(own):
        value = getattr(kind, name)
        documented = (inspect.isroutine(value) or isinstance(value, property)) and value.__doc__
        if documented and not re.match(r"_|set_.*_request", name) and f"{kind.__name__}.{name}" not in INTERNAL:
            yield f"  - {entry(name, value)}"


def lines() -> Iterator[str]:
    yield INTRODUCTION
    for module_name, names in MODULES.items():
        module = import_module(module_name)
        yield f"## {module_name}\n"
        for name in sorted(names or module.__all__, key=str.lower):
            if callable(value := getattr(module, name)):
                yield f"- {entry(name, value)}"
                yield from members(value) if isinstance(value, type) else ()
        yield ""


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("\n".join(lines()), "utf-8")
