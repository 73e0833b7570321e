"""Opens ONNX models with onnxruntime."""

import os
from functools import lru_cache
from types import ModuleType
from typing import Any

from lbpcore._extras import import_extra
from lbpcore.storage.files import FilePath, check_regular, read_limited

_MAX_BYTES = 2**30


def runtime(purpose: str) -> ModuleType:
    # onnxruntime otherwise stores an identifier for the machine, and reports each model that it runs to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return import_extra("onnxruntime", "face", purpose)


def read_onnx(path: FilePath) -> bytes:
    check_regular(path)
    return read_limited(path, _MAX_BYTES)


def open_session(name: FilePath, model: bytes, threads: int = 1) -> Any:
    """A session on one thread is kept, and any thread may run it. One on more is not, as `fork` would break it."""
    try:
        return _kept_session(model) if threads == 1 else _session(model, threads)
    except ImportError:
        raise
    except Exception as error:  # onnxruntime's errors share no other base.
        raise ValueError(f"{name} is damaged, or is not an ONNX model") from error


@lru_cache(maxsize=4)
def _kept_session(model: bytes) -> Any:
    return _session(model, 1)


def _session(model: bytes, threads: int) -> Any:
    onnxruntime = runtime("Running a neural network")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = False  # It would hold on to the largest picture's memory.
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
