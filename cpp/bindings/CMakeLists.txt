find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

pybind11_add_module(_core NO_EXTRAS distance.cpp execution.cpp faces.cpp histogram.cpp inversion.cpp
                    kmeans.cpp lbp.cpp learning.cpp module.cpp)
target_link_libraries(_core PRIVATE lbpcore::lbpcore)
target_compile_definitions(_core PRIVATE LBPCORE_VERSION="${PROJECT_VERSION}")
set_target_properties(lbpcore PROPERTIES CXX_VISIBILITY_PRESET hidden)
install(TARGETS _core LIBRARY DESTINATION lbpcore)
