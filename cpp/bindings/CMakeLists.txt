find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

pybind11_add_module(_core NO_EXTRAS distance.cpp execution.cpp faces.cpp histogram.cpp inversion.cpp
                    kmeans.cpp lbp.cpp learning.cpp metrics.cpp numbers.cpp module.cpp verdict.cpp)
target_link_libraries(_core PRIVATE lbpcore::lbpcore)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
target_compile_definitions(_core PRIVATE LBPCORE_VERSION="${PROJECT_VERSION}")
# Most of a binding file's time goes on pybind11 itself, so they are compiled as one.
set_target_properties(_core PROPERTIES UNITY_BUILD ${LBPCORE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
if(MSVC)
  target_compile_options(_core PRIVATE /bigobj /permissive-)
endif()
set_target_properties(lbpcore PROPERTIES CXX_VISIBILITY_PRESET hidden)
install(TARGETS _core LIBRARY DESTINATION lbpcore)
