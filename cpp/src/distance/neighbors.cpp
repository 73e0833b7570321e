#include <mutex>
#include <vector>

#include "distance/tiles.hpp"
#include "lbpcore/distance.hpp"
#include "search/search.hpp"
#include "support/quantised.hpp"

namespace lbpcore {
namespace {

template <typename Scalar>
void write_row(const kernels::Neighbour<Scalar>* found, Index query, Neighbors<Scalar>& out) {
  for (Index i = 0; i < out.indices.cols; ++i) {
    out.distances.row(query)[i] = found[i].cost;
    out.indices.row(query)[i] = found[i].index;
  }
}

/// By the distances of all pairs. It takes every metric and scale, and shares even one query among the threads.
template <typename Scalar>
void search_tiles(const DistancePlan<Scalar>& plan, Job& job, Neighbors<Scalar>& out) {
  const kernels::SearchKernels<Scalar>& kernels = search_kernels<Scalar>();
  const Index count = out.indices.cols;
  std::vector<kernels::Neighbour<Scalar>> heaps(out.indices.values.size(), nobody<Scalar>);
  std::vector<std::mutex> locks(std::min<Index>(out.indices.rows, 1024));  // Queries share them in turn.
  for_each_distance_tile<Scalar>(plan, {}, job, [&](const DistanceTile<Scalar>& tile) {
    for (Index row = 0; row < tile.distances.rows; ++row) {
      const Index query = tile.first_row + row;
      const std::lock_guard<std::mutex> lock(locks[query % 1024]);
      kernels.offer_costs(tile.distances.row(row), tile.distances.cols, tile.first_column, &heaps[query * count],
                          count);
    }
  });
  job.for_each_row(out.indices.rows, 64 * count, [&](Index query) {
    kernels.order_heaps(&heaps[query * count], 1, count);
    write_row(&heaps[query * count], query, out);
  });
}

/// Replaces the costs of some queries' neighbours by the distances that `plan` gives. The neighbours of several queries
/// fill one panel, of whose distances each query keeps its own.
template <typename Scalar>
void measure_again(const DistancePlan<Scalar>& plan, MatrixView<const Scalar> queries, Index count,
                   kernels::Neighbour<Scalar>* found) {
  const Index total = queries.rows * count;
  Comparer<Scalar> comparer(plan);
  Matrix<Scalar> chosen{std::min(total, kernels::max_lanes), queries.cols};
  for (Index start = 0; start < total; start += chosen.rows) {
    const Index size = std::min(chosen.rows, total - start);
    for (Index i = 0; i < size; ++i) std::copy_n(plan.b.rows.row(found[start + i].index), chosen.cols, chosen.row(i));
    comparer.set_columns(row_range(chosen.view(), 0, size));
    const Index first = start / count;
    const auto distances = comparer.compare(row_range(queries, first, (start + size - 1) / count - first + 1));
    for (Index i = 0; i < size; ++i) found[start + i].cost = distances.row((start + i) / count - first)[i];
  }
}

/// Turns a search's costs into the distances that `plan` gives, and writes them in order.
template <typename Scalar>
void write_found(const DistancePlan<Scalar>& plan, Method method, Index first, Index queries,
                 kernels::Neighbour<Scalar>* found, Neighbors<Scalar>& out) {
  const Index count = out.indices.cols;
  const MatrixView<const Scalar> rows = row_range(plan.a.rows, first, queries);
  for (Index i = 0; plan.metric == Metric::euclidean && i < queries * count; ++i) {
    if (found[i].cost <= least_square<Scalar> &&
        !std::equal(rows.row(i / count), rows.row(i / count) + rows.cols, plan.b.rows.row(found[i].index)))
      throw OutOfRange();
    found[i].cost = std::sqrt(found[i].cost);
  }
  if (method == Method::screen || !plan.pack || is_angle(plan.metric)) measure_again(plan, rows, count, found);
  for (Index query = first; query < first + queries; ++query, found += count) {
    if (!std::is_sorted(found, found + count, is_before<Scalar>)) std::sort(found, found + count, is_before<Scalar>);
    write_row(found, query, out);
  }
}

/// By a method that prepares the gallery or suits a small one. Returns false where none pays, or costs leave the range.
template <typename Scalar>
bool search_quickly(const DistancePlan<Scalar>& plan, Job& job, Neighbors<Scalar>& out) {
  const auto [data, size, length, stride] = plan.b.rows;
  const Index count = out.indices.cols;
  const Index queries = out.indices.rows;
  const Method method = choose_method<Scalar>({queries, size, length, count, cost_term(plan.metric)});
  const bool pays = method == Method::tree     ? queries >= 512
                    : method == Method::screen ? queries >= 96 && size >= 512 + 16 * count
                                               : method == Method::lanes && queries >= 64 && !is_angle(plan.metric);
  if (!pays || takes_histograms(plan.metric)) return false;
  const Index row_bytes = (length * (is_angle(plan.metric) ? 2 : 1) + 8) * Index{sizeof(Scalar)};
  try {
    require_memory(static_cast<double>(size) * static_cast<double>(row_bytes), "searching", job.execution());
    Matrix<Scalar> directions;
    const MatrixView<const Scalar> gallery = in_space(plan.b, plan.metric, directions, job);
    require_finite<Scalar>({gallery, plan.b.name}, job);
    search_all<Scalar>(plan.a, gallery, plan.metric, count, job, [&](Index first, Index rows, auto* found) {
      write_found(plan, method, first, rows, found, out);
    });
  } catch (const OutOfRange&) {
    return false;
  } catch (const OutOfMemory&) {
    return false;
  }
  job.report();
  return true;
}

}  // namespace

template <typename Scalar>
Neighbors<Scalar> nearest_neighbors(MatrixView<const Scalar> queries, MatrixView<const Scalar> gallery, Index count,
                                    const DistanceOptions& options) {
  const NamedRows<Scalar> left{queries, "queries"};
  const NamedRows<Scalar> right{gallery, "gallery"};
  const Index pairs = count_pairs(left, right);
  require(count >= 1 && count <= gallery.rows, "k=", count, " must be from 1 to the ", gallery.rows,
          " rows of gallery");
  require_memory(static_cast<double>(queries.rows * count) * 2 * sizeof(kernels::Neighbour<Scalar>),
                 "the list of neighbours", options.execution);
  Neighbors<Scalar> neighbors{{queries.rows, count}, {queries.rows, count}};
  const DistancePlan<Scalar> plan(left, right, options.metric);
  if (Job job(options.execution, pairs); search_quickly(plan, job, neighbors)) return neighbors;
  Job job(options.execution, pairs);
  search_tiles(plan, job, neighbors);
  return neighbors;
}

template Neighbors<float> nearest_neighbors(MatrixView<const float>, MatrixView<const float>, Index,
                                            const DistanceOptions&);
template Neighbors<double> nearest_neighbors(MatrixView<const double>, MatrixView<const double>, Index,
                                             const DistanceOptions&);

}  // namespace lbpcore
