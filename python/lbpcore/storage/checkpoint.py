"""A long fit's state on disk, from which it can go on."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lbpcore._arguments import Array
from lbpcore.storage.files import FilePath
from lbpcore.storage.layout import damage_named
from lbpcore.storage.model_file import read_model_file, write_model_file

_KIND = "Checkpoint"


@dataclass
class Checkpoint:
    """A file that a fit writes after an iteration, if `seconds` have passed since it last did, and resumes from."""

    path: FilePath
    seconds: float = 30
    _job: Any = field(default=None, init=False, repr=False)
    _written: float = field(default=0, init=False, repr=False)

    def open(self, job: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Array]] | None:
        """What was last written, if anything. `job` has all that shapes the fit, and the file must be for the same."""
        self._job, self._written = json.loads(json.dumps(job)), time.monotonic()
        if not Path(self.path).exists():
            return None
        kind, values, arrays = read_model_file(self.path)
        if kind != _KIND:
            raise ValueError(f"{self.path} holds a {kind}, not a checkpoint")
        with damage_named(self.path):
            changed, state = (
                [name for name, value in self._job.items() if values["job"].get(name) != value],
                values["state"],
            )
        if changed:
            raise ValueError(f"{self.path} is from a run that differs in {', '.join(changed)}; delete it to start anew")
        return state, arrays

    @property
    def due(self) -> bool:
        return time.monotonic() - self._written >= self.seconds

    def write(self, values: dict[str, Any], arrays: dict[str, Array]) -> None:
        write_model_file(self.path, _KIND, {"job": self._job, "state": values}, arrays)
        self._written = time.monotonic()
