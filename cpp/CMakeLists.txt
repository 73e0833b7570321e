include(cmake/Eigen.cmake)

# The settings that every object of the library shares.
function(lbpcore_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  target_include_directories(${target} SYSTEM PRIVATE ${LBPCORE_EIGEN_INCLUDE})
  target_compile_definitions(${target} PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                                             INTERPROCEDURAL_OPTIMIZATION OFF)
  if(MSVC)
    # Before 17.6, MSVC gives the kernels' extern constexpr tables internal linkage unless it is told otherwise.
    target_compile_options(${target} PRIVATE /permissive- /Zc:externConstexpr /bigobj /utf-8)
  else()
    # Multiply-adds are fused only where the source asks for it.
    target_compile_options(${target} PRIVATE -Wall -Wextra -ffp-contract=off)
  endif()
endfunction()

add_library(lbpcore STATIC
  src/compat/compat.cpp
  src/distance/comparer.cpp
  src/distance/distance.cpp
  src/distance/tiles.cpp
  src/faces/conditions.cpp
  src/faces/face_model.cpp
  src/faces/face_template.cpp
  src/faces/landmarks.cpp
  src/faces/model_arrays.cpp
  src/faces/model_parts.cpp
  src/faces/verdict.cpp
  src/faces/warp.cpp
  src/histogram/counting.cpp
  src/histogram/histogram.cpp
  src/histogram/label_counting.cpp
  src/histogram/windows.cpp
  src/inversion/envelope.cpp
  src/inversion/inversion.cpp
  src/inversion/links.cpp
  src/inversion/ordering.cpp
  src/inversion/relaxation.cpp
  src/kmeans/centroids.cpp
  src/kmeans/group_assigner.cpp
  src/kmeans/kmeans.cpp
  src/kmeans/labelling.cpp
  src/kmeans/streaming.cpp
  src/ksvd/atom_error.cpp
  src/ksvd/atom_update.cpp
  src/ksvd/ksvd.cpp
  src/ksvd/replacement.cpp
  src/ksvd/start.cpp
  src/ksvd/streaming.cpp
  src/lbp/coding.cpp
  src/lbp/lbp.cpp
  src/lbp/necklaces.cpp
  src/lbp/pattern.cpp
  src/lbp/sampling.cpp
  src/lbp/tile_coder.cpp
  src/lbp/variant_coder.cpp
  src/lbp/variants.cpp
  src/metrics/all_pairs.cpp
  src/metrics/fidelity.cpp
  src/search/neighbors.cpp
  src/search/search.cpp
  src/sparse_coding/encoder.cpp
  src/sparse_coding/gram_coder.cpp
  src/sparse_coding/residual_coder.cpp
  src/sparse_coding/sparse_coding.cpp
  src/sparse_coding/unit_atoms.cpp
  src/support/check.cpp
  src/support/cpu.cpp
  src/support/memory.cpp
  src/support/parallel.cpp)
add_library(lbpcore::lbpcore ALIAS lbpcore)
lbpcore_configure(lbpcore)
target_compile_definitions(lbpcore PRIVATE Eigen=lbpcore_eigen)
target_include_directories(lbpcore PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

find_package(Threads REQUIRED)
target_link_libraries(lbpcore PRIVATE Threads::Threads)
if(LBPCORE_DISPATCH)
  target_compile_definitions(lbpcore PRIVATE LBPCORE_DISPATCH)
  if(NOT APPLE)
    find_path(LBPCORE_DISPATCH_INCLUDE dispatch/dispatch.h REQUIRED)
    find_library(LBPCORE_DISPATCH_LIBRARY dispatch REQUIRED)
    target_include_directories(lbpcore SYSTEM PRIVATE ${LBPCORE_DISPATCH_INCLUDE})
    target_link_libraries(lbpcore PRIVATE ${LBPCORE_DISPATCH_LIBRARY})
  endif()
elseif(LBPCORE_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    message(FATAL_ERROR "This compiler has no OpenMP. Install its runtime (libomp for Clang), or build for "
                        "one thread with -DLBPCORE_OPENMP=OFF (pip: -C cmake.define.LBPCORE_OPENMP=OFF).")
  endif()
  target_link_libraries(lbpcore PRIVATE OpenMP::OpenMP_CXX)
endif()

include(cmake/Kernels.cmake)

set(lbpcore_FACE_MODEL ${PROJECT_SOURCE_DIR}/python/lbpcore/data/verifier.lbpface CACHE INTERNAL "The bundled verifier")

if(LBPCORE_PYTHON)
  add_subdirectory(bindings)
endif()
include(cmake/Install.cmake)
