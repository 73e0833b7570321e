#include <mutex>
#include <optional>
#include <vector>

#include "distance/tiles.hpp"
#include "lbpcore/distance.hpp"
#include "linalg/quantised.hpp"
#include "search/search.hpp"

namespace lbpcore {
namespace {

/// A screen saves about half the work, which is lost if many queries must be searched for again.
struct ManyTies : std::exception {};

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
  std::vector<kernels::Neighbour<Scalar>> heaps(out.indices.values.size(), sentinel<Scalar>);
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

/// The least distance that `plan` can give a row whose cost is at least this, where it sums in another order.
template <typename Scalar>
Scalar least_distance(const DistancePlan<Scalar>& plan, Scalar cost) {
  const Index length = plan.a.rows.cols;
  const Scalar slack = sum_slack<Scalar>(std::min(length, kernels::max_depth_step) + length / 8);
  if (is_angle(plan.metric)) return cost / 2 - slack;
  if (cost <= least_square<Scalar>) return 0;
  const Scalar least =
      cost * (1 - (plan.term == kernels::Term::product ? slack / 2 / kernels::close_share<Scalar> : slack));
  return plan.metric == Metric::l1 ? least : std::sqrt(std::max<Scalar>(0, least));
}

/// Takes a search's costs as they are, where it sums and ranks just as `plan` does.
template <typename Scalar>
void write_found(const DistancePlan<Scalar>& plan, Index first, Index queries, const kernels::Neighbour<Scalar>* found,
                 Neighbors<Scalar>& out) {
  const Scalar least = plan.metric == Metric::euclidean ? std::sqrt(least_square<Scalar>) : -1;
  for (Index query = first; query < first + queries; ++query, found += out.indices.cols) {
    const Scalar* row = plan.a.rows.row(query);
    for (Index i = 0; i < out.indices.cols && found[i].cost <= least; ++i) {
      if (!std::equal(row, row + plan.a.rows.cols, plan.b.rows.row(found[i].index))) throw OutOfRange();
    }
    write_row(found, query, out);
  }
}

/// Otherwise all but the last of each query's `count` neighbours are measured again. The last one's cost bounds all
/// other rows, and where one of those could tie with a neighbour that is kept, the query is `unsure`.
template <typename Scalar>
void write_measured(const DistancePlan<Scalar>& plan, Index first, Index queries, Index count,
                    kernels::Neighbour<Scalar>* found, Neighbors<Scalar>& out, std::uint8_t* unsure) {
  const Index candidates = count - 1;
  Buffer<Scalar> bounds(queries);
  for (Index query = 0; query < queries; ++query) {
    bounds[query] = least_distance(plan, found[query * count + candidates].cost);
    for (Index i = 0; i < candidates; ++i) found[query * candidates + i] = found[query * count + i];
  }
  measure_again(plan, row_range(plan.a.rows, first, queries), candidates, found);
  for (Index query = 0; query < queries; ++query, found += candidates) {
    if (!std::is_sorted(found, found + candidates, is_before<Scalar>))
      std::sort(found, found + candidates, is_before<Scalar>);
    write_row(found, first + query, out);
    const Scalar last = found[out.indices.cols - 1].cost;
    // Copies of the query cost exactly 0, so the search has already kept the first of them.
    unsure[first + query] = bounds[query] <= last && (last > 0 || is_angle(plan.metric));
  }
}

/// By a method that prepares the gallery or suits a small one, with `spare` candidates beyond those asked for. Returns
/// the queries that need more, or nothing where no such method pays or costs leave the range.
template <typename Scalar>
std::optional<std::vector<Index>> search_quickly(const DistancePlan<Scalar>& plan, Index spare, Job& job,
                                                 Neighbors<Scalar>& out) {
  const auto [data, size, length, stride] = plan.b.rows;
  const Index queries = out.indices.rows;
  const Index wanted = out.indices.cols + spare;
  const Method method = choose_method<Scalar>({queries, size, length, wanted, cost_term(plan.metric)});
  const bool same_sums = method != Method::screen && plan.pack && !is_angle(plan.metric);
  // Near ties are likely among many neighbours, or long rows.
  const Index count = same_sums ? wanted : wanted + 1 + wanted / 24 + (length >= 512 ? 2 : 0);
  const bool pays = method == Method::tree     ? queries >= 512 && spare < 100
                    : method == Method::screen ? queries >= 96 && spare == 0 && size >= 512 + 16 * count
                                               : method == Method::lanes && queries >= 64 && !is_angle(plan.metric);
  if (!pays || count > size || takes_histograms(plan.metric)) return std::nullopt;
  const Index row_bytes = (length * (is_angle(plan.metric) ? 2 : 1) + 8) * Index{sizeof(Scalar)};
  std::vector<std::uint8_t> unsure(same_sums ? 0 : queries);
  try {
    require_memory(static_cast<double>(size) * static_cast<double>(row_bytes), "searching", job.execution());
    Matrix<Scalar> directions;
    const MatrixView<const Scalar> gallery = in_space(plan.b, plan.metric, directions, job);
    require_finite<Scalar>({gallery, plan.b.name}, job);
    const SearchRequest request{plan.metric, method, count, same_sums && plan.metric == Metric::euclidean};
    search_all<Scalar>(plan.a, gallery, request, job, [&](Index first, Index rows, auto* found) {
      if (same_sums) return write_found(plan, first, rows, found, out);
      write_measured(plan, first, rows, count, found, out, unsure.data());
      if (method == Method::screen && std::count(&unsure[first], &unsure[first] + rows, 1) > 8 + rows / 3)
        throw ManyTies();
    });
  } catch (const ManyTies&) {
    return std::nullopt;
  } catch (const OutOfRange&) {
    return std::nullopt;
  } catch (const OutOfMemory&) {
    return std::nullopt;
  }
  std::vector<Index> listed;
  for (std::size_t query = 0; query < unsure.size(); ++query) {
    if (unsure[query] != 0) listed.push_back(static_cast<Index>(query));
  }
  return listed;
}

/// Queries with ties are searched for again: in a tree with more candidates, and at last against every row.
template <typename Scalar>
Neighbors<Scalar> search(DistancePlan<Scalar> plan, Index count, Index spare,  // NOLINT(misc-no-recursion)
                         const Execution& execution) {
  const MatrixView<const Scalar> queries = plan.a.rows;
  Neighbors<Scalar> out{{queries.rows, count}, {queries.rows, count}};
  Job job(execution, queries.rows * plan.b.rows.rows);
  const auto unsure = search_quickly(plan, spare, job, out);
  if (!unsure) {
    Job anew(execution, queries.rows * plan.b.rows.rows);
    search_tiles(plan, anew, out);
    return out;
  }
  if (!unsure->empty()) {
    Matrix<Scalar> rows{static_cast<Index>(unsure->size()), queries.cols};
    for (Index i = 0; i < rows.rows; ++i) std::copy_n(queries.row((*unsure)[i]), rows.cols, rows.row(i));
    plan.a.rows = rows.view();
    Execution within = execution;
    if (execution.progress) within.progress = [&](Index, Index) { job.checkpoint(); };
    const Neighbors<Scalar> again = search(std::move(plan), count, 8 * (spare + 1), within);
    for (Index i = 0; i < rows.rows; ++i) {
      std::copy_n(again.distances.row(i), count, out.distances.row((*unsure)[i]));
      std::copy_n(again.indices.row(i), count, out.indices.row((*unsure)[i]));
    }
  }
  job.report();
  return out;
}

}  // namespace

template <typename Scalar>
Neighbors<Scalar> nearest_neighbors(MatrixView<const Scalar> queries, MatrixView<const Scalar> gallery, Index count,
                                    const DistanceOptions& options) {
  const NamedRows<Scalar> left{queries, "queries"};
  const NamedRows<Scalar> right{gallery, "gallery"};
  count_pairs(left, right);
  require(count >= 1 && count <= gallery.rows, "k=", count, " must be from 1 to the ", gallery.rows,
          " rows of gallery");
  require_memory(static_cast<double>(queries.rows * count) * 2 * sizeof(kernels::Neighbour<Scalar>),
                 "the list of neighbours", options.execution);
  return search<Scalar>({left, right, options.metric}, count, 0, options.execution);
}

template Neighbors<float> nearest_neighbors(MatrixView<const float>, MatrixView<const float>, Index,
                                            const DistanceOptions&);
template Neighbors<double> nearest_neighbors(MatrixView<const double>, MatrixView<const double>, Index,
                                             const DistanceOptions&);

}  // namespace lbpcore
