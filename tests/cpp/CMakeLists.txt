cmake_minimum_required(VERSION 3.20)
project(lbpcore_tests LANGUAGES CXX)

# On its own it is an outside project, with its own Eigen in LBPCORE_EIGEN_INCLUDE.
if(NOT TARGET lbpcore::lbpcore)
  find_package(lbpcore REQUIRED)
  enable_testing()
endif()

add_executable(lbpcore_tests api_test.cpp applications_test.cpp search_test.cpp textures_test.cpp)
target_link_libraries(lbpcore_tests PRIVATE lbpcore::lbpcore)
target_include_directories(lbpcore_tests SYSTEM PRIVATE ${LBPCORE_EIGEN_INCLUDE})

foreach(level baseline avx2 avx512)
  add_test(NAME api_${level} COMMAND lbpcore_tests)
  set_tests_properties(api_${level} PROPERTIES ENVIRONMENT LBPCORE_SIMD=${level})
endforeach()
