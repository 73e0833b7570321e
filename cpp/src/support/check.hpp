/// Argument checks.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "lbpcore/containers.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

/// Throws `std::invalid_argument` with the parts as its message.
template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <typename... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

template <typename T>
std::ostream& operator<<(std::ostream& out, const MatrixView<T>& matrix) {
  return out << "shape (" << matrix.rows << ", " << matrix.cols << ")";
}

template <typename T>
void check_plain(const ImageBatch<T>& images, const char* name) {
  require(images.count >= 0 && images.height >= 0 && images.width >= 0 && images.pixel_stride == 1, name,
          " must have contiguous rows and no negative size");
}

/// The L2 norm of each row. Fails on NaN or infinity, naming the first such row of `name`.
template <typename Scalar>
Buffer<double> finite_row_norms(MatrixView<const Scalar> matrix, const char* name, Job& job);

}  // namespace lbpcore
