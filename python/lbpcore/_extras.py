"""Optional dependencies."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Imports an optional dependency, or says how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        message = f'{purpose} needs {package}: run pip install ".[{extra}]" in the lbpcore clone'
        if package == "onnxruntime" and sys.version_info >= (3, 14):
            message += ". On some platforms it has no wheel for this Python, and then that takes Python 3.13"
        raise ImportError(message) from error


def missing_extra(need: Callable[[], object]) -> str | None:
    """What `import_extra` says if `need` fails, for a run that can leave that part out and report it."""
    try:
        need()
    except ImportError as error:
        return str(error)
    return None
