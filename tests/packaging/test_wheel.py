"""Installs as users do, into clean environments away from the checkout."""

import json
import os
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.builds


@pytest.fixture
def shell(project, tmp_path):
    """Runs a command in a new environment, in an empty folder."""
    project.run(sys.executable, "-m", "venv", tmp_path / "environment")
    (tmp_path / "work").mkdir()
    path = {"PATH": f"{tmp_path / 'environment' / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    return lambda *command: project.run(*command, cwd=tmp_path / "work", env=os.environ | path)


def check_demo(shell):
    result = json.loads(shell("lbpcore", "demo", "--json", "-o", "checked"))
    assert result["recovered_key"] == result["key"]
    assert result["crops"]["direct"] > 15
    assert json.loads(shell("lbpcore", "info", "--json"))["openmp"]


def test_the_sdist_builds_a_wheel_that_is_repaired_and_passes_its_tests(
    project, shell, examples, check_examples, tmp_path
):
    project.run(sys.executable, "-m", "build", "--outdir", tmp_path, project.root)  # The wheel is built from the sdist.
    project.run(sys.executable, "-m", "auditwheel", "repair", "-w", tmp_path / "repaired", *tmp_path.glob("*.whl"))
    (wheel,) = (tmp_path / "repaired").glob("*manylinux*.whl")
    with zipfile.ZipFile(wheel) as contents:
        names = contents.namelist()
    assert {"lbpcore/py.typed", "lbpcore/_core.pyi", "lbpcore/data/verifier.lbpface"} <= set(names)
    assert any(name.startswith("lbpcore.libs/libgomp") for name in names)

    shell("pip", "install", wheel)
    check_demo(shell)
    library = Path(shell("lbpcore", "info", "--cmake-dir").strip())
    assert library.is_relative_to(tmp_path)
    check_examples(project(examples, tmp_path / "build", f"-Dlbpcore_DIR={library}").folder)

    settings = tomllib.loads((project.root / "pyproject.toml").read_text("utf-8"))["tool"]["cibuildwheel"]
    shell("pip", "install", *settings["test-requires"])
    shell("cp", "-r", *(project.root / source for source in settings["test-sources"]), ".")
    for command in settings["test-command"]:
        shell(*command.split())


def test_the_last_commit_installs_from_git_with_no_system_eigen(project, shell):
    shell("pip", "install", "-Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON", f"git+{project.root.as_uri()}")
    check_demo(shell)
