"""The C++ tests under other compilers, libraries and CPUs. docs/contributing.md lists the programs that they need."""

import os

import pytest

pytestmark = pytest.mark.builds


@pytest.fixture
def build(project, tmp_path):
    def run(*options, prefix=project.site):
        built = project(project.root, tmp_path, "-DLBPCORE_TESTS=ON", f"-DCMAKE_PREFIX_PATH={prefix}", *options)
        assert "warning:" not in built.log
        built.check_tests()
        return tmp_path / "tests" / "cpp" / "lbpcore_tests"

    return run


def check_old_cpus(project, program):
    for cpu, level in (("Nehalem", "baseline"), ("Haswell", "avx2")):
        assert f"{level}: " in project.run("qemu-x86_64", "-cpu", cpu, program)


def test_clang_here_and_on_old_cpus(build, project):
    check_old_cpus(project, build("-DCMAKE_CXX_COMPILER=clang++"))


def test_gcc_with_eigen_5_and_no_openmp_here_and_on_old_cpus(build, project, tmp_path):
    program = build("-DLBPCORE_OPENMP=OFF", prefix=os.environ["LBPCORE_TOOLS"])
    assert f"Eigen3_DIR:PATH={os.environ['LBPCORE_TOOLS']}" in (tmp_path / "CMakeCache.txt").read_text()
    assert "omp" not in project.run("ldd", program)
    check_old_cpus(project, program)


def test_the_threads_of_macos_on_libdispatch(build, project):
    tools = os.environ["LBPCORE_TOOLS"]
    libraries = project.run("ldd", build("-DCMAKE_CXX_COMPILER=clang++", "-DLBPCORE_DISPATCH=ON", prefix=tools))
    assert "libdispatch" in libraries
    assert "omp" not in libraries


def test_neon_under_emulation(build, project):
    system = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
    emulator = "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu"
    program = build("-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++", *system, emulator)
    assert "AArch64" in project.run("readelf", "--file-header", program)
