#include "distance/comparer.hpp"

#include "distance/origin.hpp"

namespace lbpcore {
namespace {

using kernels::Term;

template <typename Scalar>
std::vector<Scalar> origin_for_products(MatrixView<const Scalar> a, MatrixView<const Scalar> b) {
  constexpr Index trials = 64;
  if (a.cols < 48 || std::min(a.rows, b.rows) < 96) return {};
  std::vector<Scalar> origin = central_point(b);
  const auto square = [&](const Scalar* row) { return squared_distance(row, origin.data(), a.cols); };
  Index close = 0;
  for (Index trial = 0; trial < trials; ++trial) {
    const Scalar* first = a.row(trial * a.rows / trials);
    const Scalar* second = b.row((trial * 37 + 11) % trials * b.rows / trials);
    close +=
        !(squared_distance(first, second, a.cols) > kernels::close_share<Scalar> * (square(first) + square(second)));
  }
  return close <= trials / 16 ? origin : std::vector<Scalar>();
}

Term term_of(Metric metric) {
  if (is_angle(metric)) return Term::product;
  return metric == Metric::chi2 ? Term::chi_square : metric == Metric::intersection ? Term::minimum : cost_term(metric);
}

}  // namespace

template <typename Scalar>
DistancePlan<Scalar>::DistancePlan(NamedRows<Scalar> first, NamedRows<Scalar> second, Metric wanted)
    : a(first),
      b(second),
      metric(wanted),
      origin(metric == Metric::euclidean ? origin_for_products(a.rows, b.rows) : std::vector<Scalar>()),
      term(origin.empty() ? term_of(metric) : Term::product) {
  const auto [fewer, more] = std::minmax(a.rows.rows, b.rows.rows);
  pack = fewer * 32 >= std::min<Index>(a.rows.cols, 384) && more >= 16;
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
  const Index stride = spread_stride<Scalar>(rows.cols);
  const MatrixView<Scalar> copy{prepared.storage.reserve(rows.rows * (stride + 1)), rows.rows, rows.cols, stride};
  prepared.squares = copy.row(rows.rows);
  for (Index row = 0; row < rows.rows; ++row) {
    if (plan_.origin.empty()) {
      check(to_direction(rows.row(row), plan_.metric, copy.row(row), rows.cols));
    } else {
      kernels.subtract(rows.row(row), plan_.origin.data(), copy.row(row), rows.cols);
      kernels.dot_rows({copy.row(row), 0, rows.cols, nullptr, 1}, copy.row(row), prepared.squares + row);
    }
  }
  prepared.values = copy;
  if (plan_.origin.empty()) prepared.exact = copy;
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
MatrixView<const Scalar> Comparer<Scalar>::compare(MatrixView<const Scalar> rows) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  prepare(rows, rows_);
  check(!takes_histograms(plan_.metric) || kernels.non_negative(all_rows(rows)));
  const Index width = columns_.values.rows;
  const Index stride = spread_stride<Scalar>(round_up(width, kernels::max_lanes));
  const MatrixView<Scalar> sums{sums_.reserve(rows.rows * stride), rows.rows, round_up(width, kernels::max_lanes),
                                stride};
  if (plan_.pack) packed_->multiply(rows_.values, sums, plan_.term);
  for (Index row = 0; row < rows.rows; ++row) {
    Scalar* out = sums.row(row);
    check(plan_.pack || kernels.compare_rows(plan_.term, all_rows(columns_.values), rows_.values.row(row), out));
    if (plan_.origin.empty()) {
      check(kernels.finish_distances(plan_.term, out, width));
    } else {
      kernels.finish_products(rows_.squares[row], columns_.squares, out, width);
    }
    if (plan_.term == Term::product || plan_.term == Term::squared_difference) refine(rows_.exact.row(row), out);
  }
  return {sums.data, rows.rows, width, stride};
}

// Recomputes from differences the distances that are too small for their sums to have kept any precision.
template <typename Scalar>
void Comparer<Scalar>::refine(const Scalar* row, Scalar* distances) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  const MatrixView<const Scalar> others = columns_.exact;
  const bool angle = is_angle(plan_.metric);
  const Scalar bound = angle ? 1024 * std::numeric_limits<Scalar>::epsilon() : std::sqrt(least_square<Scalar>);
  for (Index at = 0; (at += kernels.find_at_most(distances + at, others.rows - at, bound)) < others.rows; ++at) {
    Scalar* difference = difference_.reserve(others.cols);
    kernels.subtract(row, others.row(at), difference, others.cols);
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
