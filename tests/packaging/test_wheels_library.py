"""The C++ library in the installed wheel, used from outside projects."""

import re
import shutil

import pytest


@pytest.fixture
def library(cli):
    return f"-Dlbpcore_DIR={cli('info', '--cmake-dir').out.strip()}"


def test_the_examples_need_no_eigen(library, project, examples, check_examples, tmp_path):
    check_examples(project(examples, tmp_path / "build", library).folder)


def test_the_cpp_tests_and_the_manuals_code_pass_with_other_instructions_and_their_own_eigen(
    library, project, tmp_path
):
    source = shutil.copytree(project.root / "tests" / "cpp", tmp_path / "source")
    blocks = re.findall(r"```cpp\n(.*?)```", (project.root / "docs" / "cpp.md").read_text("utf-8"), re.DOTALL)
    (source / "manual.cpp").write_text("".join(blocks))
    with (source / "CMakeLists.txt").open("a") as file:
        file.write("add_executable(manual manual.cpp)\ntarget_link_libraries(manual PRIVATE lbpcore::lbpcore)\n")
        file.write("target_include_directories(manual PRIVATE ${LBPCORE_EIGEN_INCLUDE})\n")
        file.write("add_test(NAME manual COMMAND manual)\n")
    eigen = f"-DLBPCORE_EIGEN_INCLUDE={project.site / 'cmeel.prefix/include/eigen3'}"
    project(source, tmp_path / "build", library, eigen, "-DCMAKE_CXX_FLAGS=-march=native").check_tests()
