/// A matrix laid out once for many products with its transpose.
#pragma once

#include <algorithm>

#include "lbpcore/containers.hpp"
#include "support/cpu.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

/// A row stride of whole cache lines, and an odd number of them, so that rows spread over the cache's sets.
template <typename T>
constexpr Index spread_stride(Index length) {
  constexpr Index line = 64 / sizeof(T);
  return (divide_up(length, line) | 1) * line;
}

/// Scratch rows at a `spread_stride`.
template <typename T>
class PaddedMatrix {
 public:
  PaddedMatrix() = default;
  PaddedMatrix(Index rows, Index cols) : rows_(rows), cols_(cols), values_(rows * stride()) {}

  Index stride() const { return spread_stride<T>(cols_); }
  T* row(Index index) { return values_.data() + index * stride(); }
  const T* row(Index index) const { return values_.data() + index * stride(); }
  MatrixView<T> view() { return {values_.data(), rows_, cols_, stride()}; }
  MatrixView<const T> view() const { return {values_.data(), rows_, cols_, stride()}; }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  Buffer<T> values_;
};

template <typename Scalar>
Matrix<Scalar> copy_of(MatrixView<const Scalar> matrix) {
  Matrix<Scalar> copy{matrix.rows, matrix.cols};
  for (Index row = 0; row < matrix.rows; ++row) std::copy_n(matrix.row(row), matrix.cols, copy.row(row));
  return copy;
}

/// `T` is float, double, or int32_t for pairs of 16-bit integers.
template <typename T>
class PackedMatrix {
 public:
  /// Room for rows of this shape, which `pack` then fills.
  PackedMatrix(Index rows, Index cols) : padded_(round_up(rows, kernels::max_lanes)), values_(padded_ * cols) {}

  PackedMatrix(MatrixView<const T> matrix, Job& job) : PackedMatrix(matrix.rows, matrix.cols) {
    constexpr Index block = kernels::max_lanes;
    job.for_each_row(padded_ / block, block * matrix.cols, [&](Index part) {
      pack(part * block, row_range(matrix, part * block, std::min(block, matrix.rows - part * block)));
    });
  }

  /// Makes these its rows from `first`, which is a multiple of `kernels::max_lanes`. Zeros follow to the next multiple.
  void pack(Index first, MatrixView<const T> rows) {
    using Bits = std::conditional_t<std::is_integral_v<T>, float, T>;
    const Index width = matrix_kernels().panel_bytes / Index{sizeof(T)};
    for (Index row = 0; row < round_up(rows.rows, kernels::max_lanes); row += width) {
      T* to = values_.data() + (first + row) * rows.cols;
      if (row + width > rows.rows) std::fill_n(to, width * rows.cols, T{0});
      if (row >= rows.rows) continue;
      real_kernels<Bits>().transpose({reinterpret_cast<const Bits*>(rows.row(row)), rows.stride, rows.cols, nullptr,
                                      std::min(width, rows.rows - row)},
                                     reinterpret_cast<Bits*>(to), width);
    }
  }

  /// The number of rows, with the zero rows that fill the last panel.
  Index padded() const { return padded_; }

  /// out = left * this^T, for `out.cols` rows of this from `first`, which is a multiple of `kernels::max_lanes`.
  /// Whole panels are written, so each row of `out` needs room up to the next such multiple.
  void multiply(MatrixView<const T> left, MatrixView<T> out,
                [[maybe_unused]] kernels::Term term = kernels::Term::product, Index first = 0) const {
    const kernels::Product<T> product{left.data, left.stride, left.rows, left.cols, values_.data() + first * left.cols,
                                      out.cols,  out.data,    out.stride};
    if constexpr (std::is_integral_v<T>) {
      matrix_kernels().quantised_product(product);
    } else {
      real_kernels<T>().product(term, product);
    }
  }

 private:
  Index padded_;
  Buffer<T> values_;
};

}  // namespace lbpcore
