/// What each metric asks of its rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>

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

inline bool is_angle(Metric metric) { return metric == Metric::cosine || metric == Metric::correlation; }

/// What a search sums. For an angle it runs on directions, where |a - b|^2 = 2 (1 - cos).
inline kernels::Term cost_term(Metric metric) {
  return metric == Metric::l1 ? kernels::Term::absolute_difference : kernels::Term::squared_difference;
}

/// A sum of squares below this has lost digits to underflow.
template <typename Scalar>
constexpr Scalar least_square = std::numeric_limits<Scalar>::min() / std::numeric_limits<Scalar>::epsilon();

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

template <typename Scalar>
void require_finite(NamedRows<Scalar> set, Job& job) {
  job.for_each_range(set.rows.rows, set.rows.cols / 2, [&](Index first, Index end) {
    if (real_kernels<Scalar>().contains_nan(all_rows(row_range(set.rows, first, end - first)), true))
      fail_on_bad_row({set}, Metric::euclidean);
  });
}

/// The rows themselves, or for an angle their directions, which `storage` then holds.
template <typename Scalar>
MatrixView<const Scalar> in_space(NamedRows<Scalar> set, Metric metric, Matrix<Scalar>& storage, Job& job) {
  if (!is_angle(metric)) return set.rows;
  storage = Matrix<Scalar>{set.rows.rows, set.rows.cols};
  job.for_each_row(set.rows.rows, 2 * set.rows.cols, [&](Index row) {
    if (!to_direction(set.rows.row(row), metric, storage.row(row), storage.cols)) fail_on_bad_row({set}, metric);
  });
  return storage.view();
}

}  // namespace lbpcore
