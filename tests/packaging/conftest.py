import shutil
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from lbpcore import FaceVerifier

ROOT = Path(__file__).parents[2]
TOOLS = Path(sysconfig.get_path("scripts"))


class Project:
    """A CMake project, configured and built in `folder`."""

    root = ROOT
    site = Path(sysconfig.get_path("purelib"))

    def __init__(self, source, folder, *options, targets=("all",)):
        self.folder = folder
        self.log = self.run(TOOLS / "cmake", "-S", source, "-B", folder, *options)
        self.log += self.run(TOOLS / "cmake", "--build", folder, "--parallel", "2", "--target", *targets)

    @staticmethod
    def run(*command, **settings):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **settings)
        assert done.returncode == 0, done.stdout[-6000:]
        return done.stdout

    def check_tests(self, subfolder=""):
        tests = self.run(TOOLS / "ctest", "--test-dir", self.folder / subfolder, "--output-on-failure", "-j2")
        assert "100% tests passed" in tests

    def install(self, prefix):
        self.run(TOOLS / "cmake", "--install", self.folder, "--prefix", prefix)


@pytest.fixture(scope="session")
def project():
    return Project


@pytest.fixture
def examples(tmp_path):
    """A copy outside the checkout."""
    return shutil.copytree(ROOT / "examples" / "cpp", tmp_path / "examples")


@pytest.fixture
def check_examples(cli, aligned):
    def check(folder):
        run = Project.run
        assert run(folder / "01_codes_and_atoms") == "centre code: 136\nRMSE 0.000 with 4 coefficients\n"
        assert run(folder / "02_clusters").split() == ["stripes", "checks"] * 2
        assert run(folder / "03_inversion") == "the same codes: yes\n"
        assert cli("export", "verifier", "-o", folder / "arrays").status == 0
        np.save(folder / "faces.npy", aligned[:2])
        model = FaceVerifier.pretrained()
        score = float(run(folder / "04_face_template", folder / "arrays", folder / "faces.npy"))
        assert score == pytest.approx(model.compare(*model.transform(aligned[:2])), abs=1e-4)

    return check
