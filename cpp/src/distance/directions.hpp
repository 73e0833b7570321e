/// What each metric asks of its rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "lbpcore/distance.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

template <typename Scalar>
struct NamedRows {
  MatrixView<const Scalar> rows;
  const char* name;  ///< For errors.
};

/// Scales a row to norm 1, after centring it for correlation. Returns false if it has no direction. `out` may be `row`.
template <typename Scalar>
bool to_direction(const Scalar* row, Metric metric, Scalar* out, Index length) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  if (metric == Metric::correlation) {
    kernels.centre(row, out, length);
    row = out;
  }
  const double norm = kernels.norm(row, length);
  if (norm == 0 || !std::isfinite(norm)) return false;
  kernels.divide(row, norm, out, length);
  return true;
}

inline bool takes_histograms(Metric metric) { return metric == Metric::chi2 || metric == Metric::intersection; }

/// Names the first row that has no distance under `metric`. It runs only once something is known to be wrong.
template <typename Scalar>
[[noreturn]] void fail_on_bad_row(std::initializer_list<NamedRows<Scalar>> sets, Metric metric) {
  for (const NamedRows<Scalar>& set : sets) {
    for (Index row = 0; row < set.rows.rows; ++row) {
      const Scalar* first = set.rows.row(row);
      const Scalar* end = first + set.rows.cols;
      require(std::all_of(first, end, [](Scalar value) { return std::isfinite(value); }), "row ", row, " of ", set.name,
              " contains NaN or infinity");
      const auto [low, high] = std::minmax_element(first, end);
      require(!takes_histograms(metric) || *low >= 0, "row ", row, " of ", set.name,
              " has a negative value, but this metric is for histograms");
      require(metric != Metric::cosine || *low != 0 || *high != 0, "row ", row, " of ", set.name,
              " is zero, so it has no cosine");
      require(metric != Metric::correlation || *low != *high, "row ", row, " of ", set.name,
              " is constant, so it has no correlation");
    }
  }
  fail("a distance overflows; scale the values down");
}

}  // namespace lbpcore
