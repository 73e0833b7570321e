import platform

import pytest


@pytest.fixture(autouse=True)
def _on_x86_64():
    if platform.machine().lower() not in ("x86_64", "amd64"):
        pytest.skip("the originals fuse multiply-adds on other CPUs, and so break ties differently")
