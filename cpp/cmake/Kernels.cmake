# Compiles the kernels once for each instruction set.
#
# Each copy has its own namespace and its own name for Eigen, and is always optimised. Otherwise the linker
# would merge their inline functions, and a CPU could be handed code that it cannot run.
function(lbpcore_add_kernels level)
  set(target lbpcore_kernels_${level})
  add_library(${target} OBJECT src/kernels/image/image_table.cpp src/kernels/linalg/matrix_table.cpp
                               src/kernels/search/search_table.cpp)
  lbpcore_configure(${target})
  target_include_directories(${target} PRIVATE include)
  target_compile_definitions(${target} PRIVATE LBPCORE_LEVEL=${level} Eigen=lbpcore_eigen_${level} NDEBUG
                                               EIGEN_FAST_MATH=0)
  target_compile_options(${target} PRIVATE ${ARGN})
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -O3 -fno-math-errno -fno-lto -Wno-ignored-attributes)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC 12 warns about the deliberately undefined vectors in its own intrinsics headers.
    target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  target_sources(lbpcore PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" LBPCORE_X86)

lbpcore_add_kernels(baseline)
if(LBPCORE_X86)
  target_compile_definitions(lbpcore PRIVATE LBPCORE_X86)
  if(MSVC)
    lbpcore_add_kernels(avx2 /arch:AVX2)
    lbpcore_add_kernels(avx512 /arch:AVX512)
  else()
    lbpcore_add_kernels(avx2 -mavx2 -mfma)
    lbpcore_add_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma)
  endif()
endif()
