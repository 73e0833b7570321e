#include "support/check.hpp"

#include <cmath>

#include "support/cpu.hpp"

namespace lbpcore {

template <typename Scalar>
Buffer<double> finite_row_norms(MatrixView<const Scalar> matrix, const char* name, Job& job) {
  const auto norm = real_kernels<Scalar>().norm;
  Buffer<double> norms(matrix.rows);
  job.for_each_row(matrix.rows, matrix.cols, [&](Index row) { norms[row] = norm(matrix.row(row), matrix.cols); });
  for (Index row = 0; row < matrix.rows; ++row) {
    require(std::isfinite(norms[row]), "row ", row, " of ", name, " contains NaN or infinity");
  }
  return norms;
}

template Buffer<double> finite_row_norms(MatrixView<const float>, const char*, Job&);
template Buffer<double> finite_row_norms(MatrixView<const double>, const char*, Job&);

}  // namespace lbpcore
