cmake_minimum_required(VERSION 3.20)
project(lbpcore_examples LANGUAGES CXX)

find_package(lbpcore REQUIRED)
add_executable(01_codes_and_atoms 01_codes_and_atoms.cpp)
target_link_libraries(01_codes_and_atoms PRIVATE lbpcore::lbpcore)
