/// The kernels for the CPU that is running.
#pragma once

#include "kernels/table.hpp"

namespace lbpcore {

const kernels::ImageKernels& image_kernels();
const kernels::MatrixKernels& matrix_kernels();

template <typename Scalar>
const kernels::RealKernels<Scalar>& real_kernels() {
  return matrix_kernels();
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

/// Scales `values` to norm 1 unless they are all 0, and returns the norm that they had.
template <typename Scalar>
double normalise(Scalar* values, Index count) {
  const double norm = real_kernels<Scalar>().norm(values, count);
  if (norm > 0) real_kernels<Scalar>().divide(values, norm, values, count);
  return norm;
}

}  // namespace lbpcore
