/// The kernels for the CPU that is running.
#pragma once

#include "kernels/table.hpp"

/// For explicit instantiations.
#define LBPCORE_FOR_EACH_PIXEL(apply) apply(std::uint8_t) apply(std::uint16_t) apply(float) apply(double)

namespace lbpcore {

const kernels::ImageKernels& image_kernels();
const kernels::MatrixKernels& matrix_kernels();
const kernels::AllSearchKernels& all_search_kernels();

template <typename Scalar>
const kernels::RealKernels<Scalar>& real_kernels() {
  return matrix_kernels();
}

template <typename Scalar>
const kernels::SearchKernels<Scalar>& search_kernels() {
  return all_search_kernels();
}

template <typename Pixel>
const kernels::PixelKernels<Pixel>& pixel_kernels() {
  return image_kernels();
}

template <typename Code>
const kernels::CodeKernels<Code>& code_kernels() {
  return image_kernels();
}

/// The rows of `matrix` in `indices`, or its first `count` where that is null.
template <typename Scalar>
kernels::Rows<Scalar> pick_rows(MatrixView<const Scalar> matrix, const std::int32_t* indices, Index count) {
  return {matrix.data, matrix.stride, matrix.cols, indices, count};
}

template <typename Scalar>
kernels::Rows<Scalar> all_rows(MatrixView<const Scalar> matrix) {
  return pick_rows(matrix, nullptr, matrix.rows);
}

/// `count` rows from `first`.
template <typename T>
MatrixView<T> row_range(MatrixView<T> matrix, Index first, Index count) {
  return {matrix.row(first), count, matrix.cols, matrix.stride};
}

template <typename Scalar>
Scalar squared_distance(const Scalar* a, const Scalar* b, Index length) {
  Scalar sum = 0;
  real_kernels<Scalar>().compare_rows(kernels::Term::squared_difference, {a, 0, length, nullptr, 1}, b, &sum);
  return sum;
}

/// Scales `values` to norm 1 unless they are all 0, and returns the norm that they had.
template <typename Scalar>
double normalise(Scalar* values, Index count) {
  const double norm = real_kernels<Scalar>().norm(values, count);
  if (norm > 0) real_kernels<Scalar>().divide(values, norm, values, count);
  return norm;
}

}  // namespace lbpcore
