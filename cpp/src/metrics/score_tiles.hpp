/// The score of every pair of two sets of rows, a tile at a time. Scores lie from -1 to 1, and higher is more alike.
#pragma once

#include <cmath>
#include <numeric>
#include <optional>

#include "distance/comparer.hpp"
#include "lbpcore/all_pairs.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

/// Rows in the order of their ids. For a similarity they have norm 1, so that it is their product.
template <typename Scalar>
struct SortedRows {
  SortedRows(LabelledRows<Scalar> given, const char* name, Metric metric, Job& job)
      : origins(given.rows.rows), rows(given.rows.rows, given.rows.cols) {
    std::iota(origins.begin(), origins.end(), 0);
    std::sort(origins.begin(), origins.end(),
              [&](Index a, Index b) { return std::pair(given.ids[a], a) < std::pair(given.ids[b], b); });
    for (const Index origin : origins) ids.push_back(given.ids[origin]);
    std::vector<double> sizes(given.rows.rows);
    job.for_each_row(given.rows.rows, 4 * given.rows.cols, [&](Index row) {
      const Scalar* values = given.rows.row(origins[row]);
      bool is_fine = true;
      if (is_angle(metric)) {
        is_fine = to_direction(values, metric, rows.row(row), given.rows.cols);
      } else {
        std::copy_n(values, given.rows.cols, rows.row(row));
        sizes[row] = std::accumulate(values, values + given.rows.cols, 0.0,
                                     [](double sum, Scalar value) { return sum + std::abs(value); });
        is_fine = std::isfinite(sizes[row]) &&
                  (!takes_histograms(metric) || *std::min_element(values, values + given.rows.cols) >= 0);
      }
      if (!is_fine) fail_on_bad_row<Scalar>({{given.rows, name}}, metric);
    });
    for (const double size : sizes) largest = std::max(largest, size);
  }

  std::vector<Index> origins;
  std::vector<Index> ids;
  PaddedMatrix<Scalar> rows;
  double largest = 0;  ///< For a distance, the largest L1 norm.
};

struct Run {
  Index first;
  Index end;

  Index size() const { return std::max<Index>(0, end - first); }
  Run within(Run other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
};

/// Each score is summed in the same order in any tile, so equal pairs tie in every pass.
template <typename Scalar>
class ScoreTiles {
 public:
  ScoreTiles(const SortedRows<Scalar>& queries, const SortedRows<Scalar>& gallery, Metric metric, Job& job)
      : queries_(queries.rows.view()), gallery_(gallery.rows.view()), workers_(job.threads()), job_(job) {
    if (is_angle(metric)) {
      packed_.emplace(gallery_, job);
      return;
    }
    plan_.emplace(NamedRows<Scalar>{queries_, "queries"}, NamedRows<Scalar>{gallery_, "gallery"}, metric);
    // No distance exceeds the sum of the rows' L1 norms, and dividing by a power of two is exact.
    const double bound = queries.largest + gallery.largest + (metric == Metric::intersection ? 1 : 0);
    unit_ = bound > 0 ? -std::ldexp(2.0, std::ilogb(bound)) : -1;
  }

  /// A score times this is the similarity or the distance.
  double unit() const { return unit_; }

  /// Calls `visit(row, columns, scores, worker)` for pieces of rows. They cover `wanted(row)`, which must not move left
  /// as the row grows.
  template <typename Wanted, typename Visit>
  void scan(const Wanted& wanted, const Visit& visit) {
    const Index across = divide_up(gallery_.rows, task_columns);
    job_.for_each(divide_up(queries_.rows, tile_rows) * across, [&](Index task, int worker) {
      const Run rows = Run{task / across * tile_rows, (task / across + 1) * tile_rows}.within({0, queries_.rows});
      const Run span =
          Run{wanted(rows.first).first / kernels::max_lanes * kernels::max_lanes, wanted(rows.end - 1).end}.within(
              {task % across * task_columns, (task % across + 1) * task_columns});
      for (Index first = span.first; first < span.end; first += tile_columns) {
        job_.checkpoint();
        const Run columns = span.within({first, first + tile_columns});
        const MatrixView<Scalar> tile = score(rows, columns, workers_[worker]);
        for (Index row = rows.first; row < rows.end; ++row) visit(row, columns, tile.row(row - rows.first), worker);
      }
    });
  }

 private:
  static constexpr Index tile_rows = 192;
  static constexpr Index tile_columns = 256;
  static constexpr Index task_columns = 16 * tile_columns;

  struct Worker {
    Scratch<Scalar> tile;
    std::optional<Comparer<Scalar>> comparer;
  };

  MatrixView<Scalar> score(Run rows, Run columns, Worker& worker) const {
    constexpr Index stride = spread_stride<Scalar>(tile_columns);
    const MatrixView<Scalar> tile{worker.tile.reserve(rows.size() * stride), rows.size(),
                                  round_up(columns.size(), kernels::max_lanes), stride};
    const MatrixView<const Scalar> some = row_range(queries_, rows.first, rows.size());
    if (packed_) packed_->multiply(some, tile, kernels::Term::product, columns.first);
    if (!plan_) return tile;
    Comparer<Scalar>& comparer = worker.comparer ? *worker.comparer : worker.comparer.emplace(*plan_);
    comparer.set_columns(row_range(gallery_, columns.first, columns.size()));
    const MatrixView<const Scalar> distances = comparer.compare(some);
    for (Index row = 0; row < tile.rows; ++row)
      std::transform(distances.row(row), distances.row(row) + columns.size(), tile.row(row),
                     [factor = 1 / unit_](Scalar distance) { return static_cast<Scalar>(distance * factor); });
    return tile;
  }

  MatrixView<const Scalar> queries_;
  MatrixView<const Scalar> gallery_;
  std::optional<PackedMatrix<Scalar>> packed_;  ///< For a similarity.
  std::optional<DistancePlan<Scalar>> plan_;    ///< For a distance.
  double unit_ = 1;
  std::vector<Worker> workers_;
  Job& job_;
};

}  // namespace lbpcore
