import shutil
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lbpcore import FaceVerifier, load
from lbpcore.faces import align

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
def check_examples(cli, people):
    def check(folder):
        run = Project.run
        assert run(folder / "01_codes_and_atoms") == "centre code: 136\nRMSE 0.000 with 4 coefficients\n"
        assert run(folder / "02_clusters").split() == ["stripes", "checks"] * 2
        assert run(folder / "03_inversion") == "the same codes: yes\n"

        earlier = ROOT / "tests" / "data" / "face-verifier-format-1.safetensors"
        assert cli("export", earlier, "-o", folder / "earlier").status == 0
        photo, noise = people[0, 0], np.random.default_rng(0).integers(1, 256, (250, 250), np.uint8)
        boxes, verdicts = [(75, 76, 91, 90), (328.5, 74, 90, 92)], set()
        for model, place in ((FaceVerifier.pretrained(), folder), (load(earlier), folder / "earlier")):
            for other in (people[0, 1], photo // 40, photo[::-1], noise):
                Image.fromarray(both := np.hstack([photo, other])).save(folder / "photo.pgm")
                arguments = place / "verifier.lbpface", folder / "photo.pgm", *map(str, np.ravel(boxes))
                verdict, score, *reason = run(folder / "04_face_verdict", *arguments).split()
                expected = model.verify_aligned(*(align(both, box) for box in boxes))
                assert (verdict, " ".join(reason) or None) == (expected.verdict, expected.reason)
                assert float(score) == pytest.approx(expected.score, abs=1e-5)
                verdicts.add(verdict)
        assert verdicts == {"same", "different", "unsure"}

    return check
