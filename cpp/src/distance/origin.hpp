/// A point to measure rows from, so that an offset which they share costs their products no precision.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "lbpcore/views.hpp"

namespace lbpcore {

/// Each column's median over a few finite rows. It is one of the values, so whole numbers stay whole.
template <typename Scalar>
std::vector<Scalar> central_point(MatrixView<const Scalar> rows) {
  constexpr Index taken = 9;
  std::vector<Scalar> point(rows.cols);
  for (Index column = 0; column < rows.cols; ++column) {
    std::array<Scalar, taken> values{};
    for (Index i = 0; i < taken; ++i) values[i] = rows.row(i * rows.rows / taken)[column];
    // A bubble sort has no branch to mispredict, and NaN cannot send it astray.
    for (Index end = taken - 1; end >= taken / 2; --end) {
      for (Index i = 0; i < end; ++i) {
        const Scalar low = std::min(values[i], values[i + 1]);
        values[i + 1] = std::max(values[i], values[i + 1]);
        values[i] = low;
      }
    }
    point[column] = values[taken / 2];
  }
  return point;
}

}  // namespace lbpcore
