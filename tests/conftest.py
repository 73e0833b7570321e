import os
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

from lbpcore.cli import main
from lbpcore.experiments.demo import face_crops

LFW = Path(os.environ["LBPCORE_LFW"]).resolve() if "LBPCORE_LFW" in os.environ else None

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def faces():
    crops = face_crops(700, seed=1)
    crops.flags.writeable = False
    return crops


@pytest.fixture
def lfw():
    if LFW is None:
        pytest.skip("LBPCORE_LFW is not set")
    return LFW


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, errors=err.splitlines())

    return run


@pytest.fixture
def python():
    """Runs code in a new interpreter and returns what it prints."""

    def run(code, **environment):
        command = [sys.executable, "-c", textwrap.dedent(code)]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
