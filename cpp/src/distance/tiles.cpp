#include "distance/tiles.hpp"

#include <cmath>
#include <limits>
#include <optional>

#include "support/check.hpp"
#include "support/packed_matrix.hpp"
#include "support/scratch.hpp"

namespace lbpcore {
namespace {

using kernels::Term;

Term term_of(Metric metric) {
  constexpr Term by_metric[] = {Term::squared_difference,
                                Term::absolute_difference,
                                Term::product,
                                Term::product,
                                Term::chi_square,
                                Term::minimum};
  return by_metric[static_cast<int>(metric)];
}

struct BadInput : std::exception {};

/// Rows as the kernels take them: for an angle, a copy that is centred if need be and has norm 1.
template <typename Scalar>
class Prepared {
 public:
  MatrixView<const Scalar> of(MatrixView<const Scalar> rows, Metric metric) {
    if (term_of(metric) != Term::product) return rows;
    const Index stride = spread_stride<Scalar>(rows.cols);
    const MatrixView<Scalar> copy{copy_.reserve(rows.rows * stride), rows.rows, rows.cols, stride};
    for (Index row = 0; row < rows.rows; ++row) {
      if (!to_direction(rows.row(row), metric, copy.row(row), rows.cols)) throw BadInput();
    }
    return copy;
  }

 private:
  Scratch<Scalar> copy_;
};

template <typename Scalar>
void check_histograms(MatrixView<const Scalar> rows, Metric metric) {
  if (takes_histograms(metric) && !real_kernels<Scalar>().non_negative(pick_rows(rows, nullptr, rows.rows)))
    throw BadInput();
}

/// Recomputes from differences the distances that are too small for their sums to have kept any precision.
template <typename Scalar>
void refine(Term term, const Scalar* row, MatrixView<const Scalar> others, Scalar* distances,
            Scratch<Scalar>& scratch) {
  if (term != Term::product && term != Term::squared_difference) return;
  using Limits = std::numeric_limits<Scalar>;
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  const Scalar bound = term == Term::product ? 1024 * Limits::epsilon() : std::sqrt(Limits::min() / Limits::epsilon());
  for (Index at = 0; (at += kernels.find_at_most(distances + at, others.rows - at, bound)) < others.rows; ++at) {
    Scalar* difference = scratch.reserve(others.cols);
    std::transform(row, row + others.cols, others.row(at), difference, std::minus<>());
    const double norm = kernels.norm(difference, others.cols);
    distances[at] = static_cast<Scalar>(term == Term::product ? norm * norm / 2 : norm);
  }
}

}  // namespace

template <typename Scalar>
Index count_pairs(NamedRows<Scalar> a, NamedRows<Scalar> b) {
  require(a.rows.cols == b.rows.cols && a.rows.cols >= 1 && a.rows.rows >= 0 && b.rows.rows >= 0, a.name, " (", a.rows,
          ") and ", b.name, " (", b.rows,
          ") must have the same number of features, and at least one; each row is compared");
  require(b.rows.rows == 0 || a.rows.rows < (Index{1} << 62) / b.rows.rows, "there are too many pairs to count");
  return a.rows.rows * b.rows.rows;
}

template <typename Scalar>
void for_each_distance_tile(NamedRows<Scalar> a, NamedRows<Scalar> b, Metric metric, Job& job,
                            const std::function<void(const DistanceTile<Scalar>&)>& body) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  const Index length = a.rows.cols;
  const Term term = term_of(metric);
  // Packing `b` pays unless one side is tiny. Unpacked, a few rows of it stay in cache while all of `a` passes.
  const bool pack =
      a.rows.rows * 64 > std::min<Index>(length, 1024) && b.rows.rows * 64 > std::min<Index>(length, 2048);
  const Index columns =
      pack ? std::clamp<Index>((1 << 16) / length / 64 * 64, 64, 1024) : std::clamp<Index>((1 << 16) / length, 4, 4096);
  const Index across = divide_up(b.rows.rows, columns);
  const Index tile_cost = std::max<Index>(1, std::min(columns, b.rows.rows) * (length + 16));
  const Index tile_rows = std::clamp<Index>((Index{1} << 27) / tile_cost, 6, 96);
  const Index fair_rows = divide_up(a.rows.rows, divide_up(2 * Index{job.threads()}, std::max<Index>(1, across)));
  const Index rows =
      std::clamp(fair_rows, divide_up(1 << 20, tile_cost), std::max<Index>(4096, divide_up(1 << 20, tile_cost)));
  const Index down = divide_up(a.rows.rows, rows);

  struct Worker {
    Prepared<Scalar> left;
    Prepared<Scalar> right;
    Scratch<Scalar> sums;
    Scratch<Scalar> difference;
  };
  std::vector<Worker> workers(job.threads());
  const auto run_task = [&](Index task, int index) {
    Worker& worker = workers[index];
    const Index first_column = task % across * columns;
    const MatrixView<const Scalar> right =
        worker.right.of(row_range(b.rows, first_column, std::min(columns, b.rows.rows - first_column)), metric);
    std::optional<PackedMatrix<Scalar>> packed;
    if (pack) {
      check_histograms(right, metric);
      packed.emplace(right, nullptr);
    }
    const Index padded = round_up(right.rows, kernels::max_lanes);
    const Index stride = spread_stride<Scalar>(padded);
    const Index end = std::min(a.rows.rows, (task / across + 1) * rows);
    for (Index first_row = task / across * rows; first_row < end; first_row += tile_rows) {
      job.checkpoint();
      const MatrixView<const Scalar> left =
          worker.left.of(row_range(a.rows, first_row, std::min(tile_rows, end - first_row)), metric);
      if (first_column == 0) check_histograms(left, metric);
      const MatrixView<Scalar> sums{worker.sums.reserve(left.rows * stride), left.rows, padded, stride};
      if (packed) packed->multiply(left, sums, term);
      for (Index row = 0; row < left.rows; ++row) {
        if (!packed && !kernels.compare_rows(term, pick_rows(right, nullptr, right.rows), left.row(row), sums.row(row)))
          throw BadInput();
        if (!kernels.finish_distances(term, sums.row(row), right.rows)) throw BadInput();
        refine(term, left.row(row), right, sums.row(row), worker.difference);
      }
      body({first_row, first_column, {sums.data, left.rows, right.rows, stride}, index});
      job.advance(left.rows * right.rows);
    }
  };
  try {
    job.for_each(down * across, run_task, a.rows.rows * b.rows.rows > (1 << 19) / (length + 16));
  } catch (const BadInput&) {
    fail_on_bad_row({a, b}, metric);
  }
  job.report();
}

template Index count_pairs(NamedRows<float>, NamedRows<float>);
template Index count_pairs(NamedRows<double>, NamedRows<double>);
template void for_each_distance_tile(NamedRows<float>, NamedRows<float>, Metric, Job&,
                                     const std::function<void(const DistanceTile<float>&)>&);
template void for_each_distance_tile(NamedRows<double>, NamedRows<double>, Metric, Job&,
                                     const std::function<void(const DistanceTile<double>&)>&);

}  // namespace lbpcore
