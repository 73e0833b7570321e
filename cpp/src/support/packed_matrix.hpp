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

/// `count` rows from `first`.
template <typename T>
MatrixView<T> row_range(MatrixView<T> matrix, Index first, Index count) {
  return {matrix.row(first), count, matrix.cols, matrix.stride};
}

/// `T` is float, double, or int32_t for pairs of 16-bit integers.
template <typename T>
class PackedMatrix {
 public:
  /// With a `job`, threads share the packing.
  PackedMatrix(MatrixView<const T> matrix, Job* job)
      : padded_(round_up(matrix.rows, kernels::max_lanes)), values_(padded_ * matrix.cols) {
    const Index width = matrix_kernels().panel_bytes / Index{sizeof(T)};
    const auto pack_panel = [&](Index panel) {
      T* to = values_.data() + panel * width * matrix.cols;
      const Index filled = std::clamp<Index>(matrix.rows - panel * width, 0, width);
      if (filled < width) std::fill_n(to, width * matrix.cols, T{0});
      for (Index start = 0; start < matrix.cols; start += 64) {
        const Index end = std::min(matrix.cols, start + 64);
        for (Index lane = 0; lane < filled; ++lane) {
          const T* from = matrix.row(panel * width + lane);
          for (Index i = start; i < end; ++i) to[i * width + lane] = from[i];
        }
      }
    };
    if (job != nullptr) {
      job->for_each_row(padded_ / width, 4 * width * matrix.cols, pack_panel);
    } else {
      for (Index panel = 0; panel < padded_ / width; ++panel) pack_panel(panel);
    }
  }

  /// The number of rows, with the zero rows that fill the last panel.
  Index padded() const { return padded_; }

  /// out = left * this^T, for `out.cols` rows of this from `first`. Both are multiples of `kernels::max_lanes`.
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
