cmake_minimum_required(VERSION 3.20)
project(lbpcore_calls LANGUAGES CXX)

find_package(lbpcore REQUIRED)
add_executable(calls calls.cpp)
target_link_libraries(calls PRIVATE lbpcore::lbpcore)
