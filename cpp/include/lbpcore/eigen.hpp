/// Optional adapters between Eigen and lbpcore. They compile with the caller's own Eigen and flags.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>

#include "lbpcore/containers.hpp"
#include "lbpcore/sparse_coding.hpp"

namespace lbpcore {

template <typename Scalar>
using RowMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Views a row-major matrix, map or block. For a column-major matrix of one sample a column, pass its
/// `transpose()`.
template <typename Derived>
MatrixView<const typename Derived::Scalar> view(const Eigen::DenseBase<Derived>& matrix) {
  static_assert(Derived::IsRowMajor && Derived::InnerStrideAtCompileTime == 1,
                "each row must be contiguous: use a row-major matrix, or the transpose of a column-major one");
  return {matrix.derived().data(), matrix.rows(), matrix.cols(), matrix.derived().outerStride()};
}

template <typename Scalar>
RowMatrix<Scalar> to_eigen(const Matrix<Scalar>& matrix) {
  return Eigen::Map<const RowMatrix<Scalar>>(matrix.values.data(), matrix.rows, matrix.cols);
}

template <typename Scalar>
Eigen::SparseMatrix<Scalar, Eigen::RowMajor> to_eigen(const SparseCodes<Scalar>& codes) {
  Eigen::SparseMatrix<Scalar, Eigen::RowMajor> result(codes.signal_count(), codes.atom_count);
  result.resizeNonZeros(codes.atoms.size());
  std::copy(codes.starts.begin(), codes.starts.end(), result.outerIndexPtr());
  std::copy(codes.atoms.begin(), codes.atoms.end(), result.innerIndexPtr());
  std::copy(codes.coefficients.begin(), codes.coefficients.end(), result.valuePtr());
  return result;
}

}  // namespace lbpcore
