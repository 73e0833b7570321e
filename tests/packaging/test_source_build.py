"""The C++ library, built from source by an outside project, under the address and undefined-behaviour sanitizers."""

import sys
from platform import machine

import pytest

pytestmark = pytest.mark.builds

SANITIZERS = "-DCMAKE_CXX_FLAGS=-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS"
OUTSIDE = """
cmake_minimum_required(VERSION 3.20)
project(outside LANGUAGES CXX)
add_subdirectory("{root}" lbpcore)
add_subdirectory("{root}/examples/cpp" examples)
"""


@pytest.fixture(scope="module")
def built(project, tmp_path_factory):
    source = tmp_path_factory.mktemp("outside")
    (source / "CMakeLists.txt").write_text(OUTSIDE.format(root=project.root.as_posix()))
    return project(source, source / "build", "-DLBPCORE_TESTS=ON", f"-DCMAKE_PREFIX_PATH={project.site}", SANITIZERS)


def test_the_cpp_tests_pass_at_each_level(built):
    built.check_tests("lbpcore")


def test_add_subdirectory_gives_the_target_and_leaves_the_build_type_alone(built, check_examples):
    check_examples(built.folder / "examples")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (built.folder / "CMakeCache.txt").read_text()


def test_find_package_finds_the_installed_library(built, project, examples, check_examples, tmp_path):
    built.install(tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    check_examples(project(examples, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}", SANITIZERS).folder)


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbols")
def test_no_kernel_shares_a_symbol_or_runs_at_start_up(project, tmp_path):
    """The sanitizers add start-up code, so this has a build of its own."""
    kernels = [
        f"lbpcore_kernels_{level}" for level in ("baseline", "avx2", "avx512")[: 3 if machine() == "x86_64" else 1]
    ]
    project(project.root, tmp_path, "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_PREFIX_PATH={project.site}", targets=kernels)
    objects = list(tmp_path.glob("cpp/CMakeFiles/lbpcore_kernels_*.dir/**/*.o"))
    assert objects
    for path in objects:
        level = next(part for part in path.parts if part.startswith("lbpcore_kernels_"))[16:-4]
        lines = project.run("nm", "--defined-only", "--extern-only", path).splitlines()
        exported = [line.split()[-1] for line in lines]
        assert any("table" in name for name in exported)
        assert [name for name in exported if level not in name and "__gxx_personality" not in name] == []
        assert "_GLOBAL__sub_I" not in project.run("nm", path)
