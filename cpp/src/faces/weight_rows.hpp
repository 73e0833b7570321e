/// Rows of `Weights`, whichever type they have.
#pragma once

#include "lbpcore/weights.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

inline MatrixView<const std::int8_t> bytes_of(const Weights& weights) {
  return {weights.bytes, weights.rows, weights.cols, weights.stride};
}

/// `count` rows from `first`.
inline Weights weight_rows(const Weights& weights, Index first, Index count) {
  if (weights.bytes != nullptr) return row_range(bytes_of(weights), first, count);
  return row_range<const float>(weights, first, count);
}

/// out[i] = weights[i] . vector
inline void dot_weights(const Weights& weights, const float* vector, float* out) {
  if (weights.bytes != nullptr) return matrix_kernels().dot_byte_rows(all_rows(bytes_of(weights)), vector, out);
  real_kernels<float>().dot_rows(all_rows<float>(weights), vector, out);
}

}  // namespace lbpcore
