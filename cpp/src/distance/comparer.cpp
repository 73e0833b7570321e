#include "distance/comparer.hpp"

#include "distance/origin.hpp"

namespace lbpcore {
namespace {

using kernels::Term;

template <typename Scalar>
bool few_are_close(MatrixView<const Scalar> a, MatrixView<const Scalar> b, const std::vector<Scalar>& origin) {
  constexpr Index trials = 32;
  const auto square = [&](const Scalar* row) { return squared_distance(row, origin.data(), a.cols); };
  Index close = 0;
  for (Index trial = 0; trial < trials && close <= 1; ++trial) {
    const Scalar* first = a.row(trial * a.rows / trials);
    const Scalar* second = b.row((trial * 13 + 5) % trials * b.rows / trials);
    close +=
        !(squared_distance(first, second, a.cols) > kernels::close_share<Scalar> * (square(first) + square(second)));
  }
  return close <= 1;
}

Term term_of(Metric metric) {
  if (is_angle(metric)) return Term::product;
  return metric == Metric::chi2 ? Term::chi_square : metric == Metric::intersection ? Term::minimum : cost_term(metric);
}

}  // namespace

template <typename Scalar>
DistancePlan<Scalar>::DistancePlan(NamedRows<Scalar> first, NamedRows<Scalar> second, Metric wanted)
    : a(first), b(second), metric(wanted), term(term_of(metric)) {
  const auto [fewer, more] = std::minmax(a.rows.rows, b.rows.rows);
  pack = fewer * 32 >= std::min<Index>(a.rows.cols, 384) && more >= 16;
  if (metric != Metric::euclidean || a.rows.cols < 48 || fewer < 96) return;
  if (few_are_close(a.rows, b.rows, std::vector<Scalar>(a.rows.cols))) {
    term = Term::product;
  } else if (std::vector<Scalar> centre = central_point(b.rows); few_are_close(a.rows, b.rows, centre)) {
    term = Term::product;
    origin = std::move(centre);
  }
}

template <typename Scalar>
void Comparer<Scalar>::check(bool fine) const {
  if (!fine) fail_on_bad_row({plan_.a, plan_.b}, plan_.metric);
}

template <typename Scalar>
void Comparer<Scalar>::prepare(MatrixView<const Scalar> rows, Prepared& prepared) const {
  prepared.values = prepared.exact = rows;
  if (plan_.term != Term::product) return;
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  const bool angle = is_angle(plan_.metric);
  const Index stride = angle || !plan_.origin.empty() ? spread_stride<Scalar>(rows.cols) : 0;
  const MatrixView<Scalar> copy{prepared.storage.reserve(rows.rows * (stride + 1)), rows.rows, rows.cols, stride};
  if (stride > 0) prepared.values = copy;
  if (angle) {
    prepared.exact = copy;
    for (Index row = 0; row < rows.rows; ++row)
      check(to_direction(rows.row(row), plan_.metric, copy.row(row), rows.cols));
    return;
  }
  prepared.squares = copy.row(rows.rows);
  for (Index row = 0; row < rows.rows; ++row) {
    if (stride > 0) kernels.subtract(rows.row(row), plan_.origin.data(), 1, copy.row(row), rows.cols);
    kernels.dot_rows(all_rows(row_range(prepared.values, row, 1)), prepared.values.row(row), prepared.squares + row);
  }
}

template <typename Scalar>
void Comparer<Scalar>::set_columns(MatrixView<const Scalar> rows) {
  prepare(rows, columns_);
  if (!plan_.pack) return;  // Then `compare_rows` checks them as they pass.
  check(!takes_histograms(plan_.metric) || real_kernels<Scalar>().non_negative(all_rows(rows)));
  if (!packed_ || packed_->padded() < rows.rows) packed_.emplace(rows.rows, rows.cols);
  packed_->pack(0, columns_.values);
}

template <typename Scalar>
MatrixView<const Scalar> Comparer<Scalar>::compare(MatrixView<const Scalar> rows, MatrixView<Scalar> out) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  prepare(rows, rows_);
  check(!takes_histograms(plan_.metric) || kernels.non_negative(all_rows(rows)));
  const Index width = columns_.values.rows;
  const Index stride = spread_stride<Scalar>(round_up(width, kernels::max_lanes));
  const MatrixView<Scalar> sums{sums_.reserve(rows.rows * stride), rows.rows, width, stride};
  if (packed_) packed_->multiply(rows_.values, sums, plan_.term);
  if (out.data == nullptr) out = sums;
  using Limits = std::numeric_limits<Scalar>;
  const Scalar least = is_angle(plan_.metric)              ? 1024 * Limits::epsilon()
                       : plan_.metric == Metric::euclidean ? std::sqrt(least_square<Scalar>)
                                                           : Limits::lowest();
  for (Index row = 0; row < rows.rows; ++row) {
    check(packed_ || kernels.compare_rows(plan_.term, all_rows(columns_.values), rows_.values.row(row), sums.row(row)));
    const Scalar square = rows_.squares != nullptr ? rows_.squares[row] : 0;
    if (!kernels.finish_distances({plan_.term, sums.row(row), width, square, columns_.squares, least}, out.row(row)))
      refine(rows_.exact.row(row), out.row(row), least);
  }
  return {out.data, rows.rows, width, out.stride};
}

// Recomputes from differences the distances that are too small for their sums to have kept any precision.
template <typename Scalar>
void Comparer<Scalar>::refine(const Scalar* row, Scalar* distances, Scalar least) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  const MatrixView<const Scalar> others = columns_.exact;
  const bool angle = is_angle(plan_.metric);
  check(!kernels.contains_nan({distances, 0, others.rows, nullptr, 1}, true));
  const Scalar below = std::nextafter(least, Scalar{0});  // `least` itself is trusted, whatever lies beside it.
  for (Index at = 0; (at += kernels.find_at_most(distances + at, others.rows - at, below)) < others.rows; ++at) {
    Scalar* difference = difference_.reserve(others.cols);
    kernels.subtract(row, others.row(at), 1, difference, others.cols);
    const double norm = kernels.norm(difference, others.cols);
    check(norm * norm <= std::numeric_limits<Scalar>::max());
    distances[at] = static_cast<Scalar>(angle ? norm * norm / 2 : norm);
  }
}

template struct DistancePlan<float>;
template struct DistancePlan<double>;
template class Comparer<float>;
template class Comparer<double>;

}  // namespace lbpcore
