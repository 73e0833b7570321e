add_executable(lbpcore_tests api_test.cpp applications_test.cpp)
target_link_libraries(lbpcore_tests PRIVATE lbpcore::lbpcore)
target_include_directories(lbpcore_tests SYSTEM PRIVATE ${LBPCORE_EIGEN_INCLUDE})

foreach(level baseline avx2 avx512)
  add_test(NAME api_${level} COMMAND lbpcore_tests)
  set_tests_properties(api_${level} PROPERTIES ENVIRONMENT LBPCORE_SIMD=${level})
endforeach()
