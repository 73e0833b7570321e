/// The hot loops, as tables of functions for each instruction set.
///
/// Only pointers and plain structs cross this boundary. An inline function that a kernel shared with other
/// code could be compiled with the kernel's instructions and then run on a CPU that lacks them.
#pragma once

#include "kernels/image/image_table.hpp"
#include "kernels/linalg/matrix_table.hpp"
#include "kernels/search/search_table.hpp"

namespace lbpcore::kernels {

namespace baseline {
extern const ImageKernels image_table;
extern const MatrixKernels matrix_table;
extern const AllSearchKernels search_table;
}  // namespace baseline
namespace avx2 {
extern const ImageKernels image_table;
extern const MatrixKernels matrix_table;
extern const AllSearchKernels search_table;
}  // namespace avx2
namespace avx512 {
extern const ImageKernels image_table;
extern const MatrixKernels matrix_table;
extern const AllSearchKernels search_table;
}  // namespace avx512

}  // namespace lbpcore::kernels
