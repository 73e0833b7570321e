#include "distance/tiles.hpp"

#include <utility>

namespace lbpcore {

template <typename Scalar>
Index count_pairs(NamedRows<Scalar> a, NamedRows<Scalar> b) {
  for (const NamedRows<Scalar>& set : {a, b})
    require(set.rows.rows >= 0 && set.rows.cols >= 1, set.name, " (", set.rows,
            ") must have rows of at least one feature");
  require(a.rows.cols == b.rows.cols, a.name, " (", a.rows, ") and ", b.name, " (", b.rows,
          ") must have the same number of features; each row is compared");
  require(b.rows.rows == 0 || a.rows.rows < (Index{1} << 62) / b.rows.rows, "there are too many pairs to count");
  return a.rows.rows * b.rows.rows;
}

template <typename Scalar>
void for_each_distance_tile(const DistancePlan<Scalar>& plan, MatrixView<Scalar> out, Job& job,
                            const std::function<void(const DistanceTile<Scalar>&)>& body) {
  // Vectors run along a tile's columns, so a few rows of `b` would leave them mostly empty.
  const bool swapped = plan.b.rows.rows < 48 && plan.a.rows.rows > 2 * plan.b.rows.rows;
  const MatrixView<const Scalar> a = (swapped ? plan.b : plan.a).rows;
  const MatrixView<const Scalar> b = (swapped ? plan.a : plan.b).rows;
  const Index length = a.cols;

  // A block of `b` stays in cache while all of `a` passes.
  const Index block = (a.rows < 96 ? 1 << 14 : 1 << 17) / length;
  const Index columns = plan.pack ? std::clamp<Index>(block / 64 * 64, a.rows < 96 ? 64 : 192, 1024)
                                  : std::clamp<Index>((1 << 16) / length, 4, 4096);
  const Index across = divide_up(b.rows, columns);
  const Index tile_cost = std::max<Index>(1, std::min(columns, b.rows) * (length + 16));
  const Index tile_rows = std::clamp<Index>((Index{1} << 27) / tile_cost, 6, length < 32 ? 12 : 96);
  // Threads that share a block each pack it, which counts for long rows.
  const Index least_tasks = (length < 1024 ? 4 : 2) * Index{job.threads()};
  const Index fair_rows = divide_up(a.rows, divide_up(least_tasks, std::max<Index>(1, across)));
  const Index least_rows = round_up(divide_up(1 << 20, tile_cost), 6);
  const Index rows = std::clamp(round_up(fair_rows, 6), least_rows, std::max<Index>(4096, least_rows));
  const Index down = divide_up(a.rows, rows);

  struct Worker {
    Comparer<Scalar> comparer;
    Scratch<Scalar> turned;
    Index first_column = -1;
  };
  const bool worth_threads = a.rows * b.rows > (1 << 19) / (length + 16);
  std::vector<std::optional<Worker>> workers(worth_threads ? job.threads() : 1);

  const auto run_task = [&](Index task, int index) {
    Worker& worker = workers[index] ? *workers[index] : workers[index].emplace(Worker{Comparer<Scalar>(plan), {}});
    const Index first_column = task / down * columns;
    if (std::exchange(worker.first_column, first_column) != first_column)
      worker.comparer.set_columns(row_range(b, first_column, std::min(columns, b.rows - first_column)));
    const Index end = std::min(a.rows, (task % down + 1) * rows);
    for (Index first_row = task % down * rows; first_row < end; first_row += tile_rows) {
      job.checkpoint();
      const MatrixView<const Scalar> some = row_range(a, first_row, std::min(tile_rows, end - first_row));
      const auto [row, column] = swapped ? std::pair(first_column, first_row) : std::pair(first_row, first_column);
      MatrixView<Scalar> place{out.data != nullptr ? out.row(row) + column : nullptr, 0, 0, out.stride};
      const MatrixView<const Scalar> tile = worker.comparer.compare(some, swapped ? MatrixView<Scalar>{} : place);
      if (swapped) {
        if (out.data == nullptr) place = {worker.turned.reserve(tile.rows * tile.cols), 0, 0, tile.rows};
        real_kernels<Scalar>().transpose(all_rows(tile), place.data, place.stride);
      }
      body({row, column, swapped ? MatrixView<const Scalar>{place.data, tile.cols, tile.rows, place.stride} : tile});
      job.advance(tile.rows * tile.cols);
    }
  };
  job.for_each(down * across, run_task, worth_threads);
  job.report();
}

template Index count_pairs(NamedRows<float>, NamedRows<float>);
template Index count_pairs(NamedRows<double>, NamedRows<double>);
template void for_each_distance_tile(const DistancePlan<float>&, MatrixView<float>, Job&,
                                     const std::function<void(const DistanceTile<float>&)>&);
template void for_each_distance_tile(const DistancePlan<double>&, MatrixView<double>, Job&,
                                     const std::function<void(const DistanceTile<double>&)>&);

}  // namespace lbpcore
