"""The C++ library, built and installed without Python."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from lbpcore import FaceVerifier

ROOT = Path(__file__).parents[2]
TOOLS = Path(sysconfig.get_path("scripts"))


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """A debug build, in which the compiler leaves the most inline functions for the linker to merge."""
    folder = tmp_path_factory.mktemp("build")
    options = ["-DLBPCORE_TESTS=ON", "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_PREFIX_PATH={sysconfig.get_path('purelib')}"]
    run(TOOLS / "cmake", "-S", ROOT, "-B", folder, *options)
    run(TOOLS / "cmake", "--build", folder, "--parallel", "2")
    return folder


def test_the_cpp_tests_pass(build):
    assert "100% tests passed" in run(TOOLS / "ctest", "--test-dir", build, "--output-on-failure")


def check_examples(folder, cli, aligned, *options):
    shutil.copytree(ROOT / "examples" / "cpp", folder / "source")
    run(TOOLS / "cmake", "-S", folder / "source", "-B", folder, *options)
    run(TOOLS / "cmake", "--build", folder, "--parallel", "2")
    assert run(folder / "01_codes_and_atoms") == "centre code: 136\nRMSE 0.000 with 4 coefficients\n"
    assert run(folder / "02_clusters").split() == ["stripes", "checks"] * 2
    assert run(folder / "03_inversion") == "the same codes: yes\n"
    assert cli("export", "verifier", "-o", folder / "arrays").status == 0
    np.save(folder / "faces.npy", aligned[:2])
    model = FaceVerifier.pretrained()
    score = float(run(folder / "04_face_template", folder / "arrays", folder / "faces.npy"))
    assert score == pytest.approx(model.compare(*model.transform(aligned[:2])), abs=1e-4)


def test_an_outside_project_uses_the_installed_library(build, tmp_path, cli, aligned):
    run(TOOLS / "cmake", "--install", build, "--prefix", tmp_path / "prefix")
    check_examples(tmp_path, cli, aligned, f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")


def test_an_outside_project_with_other_instructions_uses_the_wheels_library(tmp_path, cli, aligned):
    folder = cli("info", "--cmake-dir").out.strip()
    check_examples(tmp_path, cli, aligned, f"-Dlbpcore_DIR={folder}", "-DCMAKE_CXX_FLAGS=-O2 -march=native")


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbols")
def test_no_kernel_shares_a_symbol_or_runs_at_start_up(build):
    objects = list(build.glob("cpp/CMakeFiles/lbpcore_kernels_*.dir/**/*.o"))
    assert objects
    for path in objects:
        level = next(part for part in path.parts if part.startswith("lbpcore_kernels_"))[16:-4]
        exported = [line.split()[-1] for line in run("nm", "--defined-only", "--extern-only", path).splitlines()]
        assert any("table" in name for name in exported)
        assert [name for name in exported if level not in name and "__gxx_personality" not in name] == []
        assert "_GLOBAL__sub_I" not in run("nm", path)
