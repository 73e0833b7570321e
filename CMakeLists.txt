cmake_minimum_required(VERSION 3.20...4.0)

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(lbpcore VERSION ${version} LANGUAGES CXX)

include(CMakeDependentOption)
option(LBPCORE_DISPATCH "Run large jobs on libdispatch's threads, in place of OpenMP's" ${APPLE})
cmake_dependent_option(LBPCORE_OPENMP "Run large jobs on OpenMP's threads" ON "NOT LBPCORE_DISPATCH" OFF)
option(LBPCORE_PYTHON "Build the Python extension" OFF)
option(LBPCORE_UNITY "Compile the Python bindings as one file" ON)
option(LBPCORE_TESTS "Build the C++ tests" OFF)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_subdirectory(cpp)
if(LBPCORE_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
