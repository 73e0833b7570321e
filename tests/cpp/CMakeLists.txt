cmake_minimum_required(VERSION 3.20)
project(lbpcore_tests LANGUAGES CXX)

# On its own it is an outside project, with its own Eigen in LBPCORE_EIGEN_INCLUDE.
if(NOT TARGET lbpcore::lbpcore)
  find_package(lbpcore REQUIRED)
  enable_testing()
endif()
