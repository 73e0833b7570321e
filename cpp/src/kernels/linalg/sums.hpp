/// Sums of rows in double precision, as offsets from an origin.
#pragma once

#include "kernels/linalg/rows.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename T>
void accumulate(const T* values, const T* origin, double weight, double* __restrict sums, Index count) {
  for (Index i = 0; i < count; ++i) sums[i] += weight * (static_cast<double>(values[i]) - origin[i]);
}

template <typename T>
void add_moments(const Rows<T>& rows, const T* origin, double* __restrict sums) {
  const Index length = rows.length;
  for (Index r = 0; r < rows.count; ++r) {
    const T* row = rows.data + r * rows.stride;
    for (Index i = 0; i < length; ++i) {
      const double offset = static_cast<double>(row[i]) - origin[i];
      sums[i] += offset;
      sums[length + i] += offset * offset;
    }
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
