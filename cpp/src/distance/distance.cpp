#include "lbpcore/distance.hpp"

#include <limits>
#include <mutex>
#include <utility>
#include <vector>

#include "distance/tiles.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

template <typename Scalar>
Matrix<Scalar> pairwise_distances(MatrixView<const Scalar> a, MatrixView<const Scalar> b,
                                  const DistanceOptions& options) {
  const NamedRows<Scalar> left{a, "a"};
  const NamedRows<Scalar> right{b, "b"};
  const Index pairs = count_pairs(left, right);
  Job job(options.execution, pairs);
  require_memory(static_cast<double>(pairs) * sizeof(Scalar), "the matrix of distances", options.execution);
  Matrix<Scalar> distances{a.rows, b.rows};
  for_each_distance_tile<Scalar>(left, right, options.metric, job, [&](const DistanceTile<Scalar>& tile) {
    for (Index row = 0; row < tile.distances.rows; ++row) {
      std::copy_n(tile.distances.row(row), tile.distances.cols,
                  distances.row(tile.first_row + row) + tile.first_column);
    }
  });
  return distances;
}

template <typename Scalar>
Neighbors<Scalar> nearest_neighbors(MatrixView<const Scalar> queries, MatrixView<const Scalar> gallery, Index count,
                                    const DistanceOptions& options) {
  using Candidate = std::pair<Scalar, Index>;  // A total order, so the tiles may come in any.
  const NamedRows<Scalar> left{queries, "queries"};
  const NamedRows<Scalar> right{gallery, "gallery"};
  Job job(options.execution, count_pairs(left, right));
  require(count >= 1 && count <= gallery.rows, "k=", count, " must be from 1 to the ", gallery.rows,
          " rows of gallery");
  require_memory(static_cast<double>(queries.rows * count) * 2 * sizeof(Candidate), "the list of neighbours",
                 options.execution);

  // Each query has a heap with its worst candidate on top. Queries share locks in turn.
  std::vector<Candidate> heaps(queries.rows * count, {std::numeric_limits<Scalar>::infinity(), 0});
  std::vector<std::mutex> locks(std::min<Index>(queries.rows, 1024));
  const auto find_at_most = real_kernels<Scalar>().find_at_most;
  for_each_distance_tile<Scalar>(left, right, options.metric, job, [&](const DistanceTile<Scalar>& tile) {
    const Index columns = tile.distances.cols;
    for (Index row = 0; row < tile.distances.rows; ++row) {
      const Index query = tile.first_row + row;
      const Scalar* distances = tile.distances.row(row);
      Candidate* heap = &heaps[query * count];
      const std::lock_guard<std::mutex> lock(locks[query % 1024]);
      for (Index at = 0; (at += find_at_most(distances + at, columns - at, heap->first)) < columns; ++at) {
        const Candidate candidate{distances[at], tile.first_column + at};
        if (*heap < candidate) continue;
        std::pop_heap(heap, heap + count);
        heap[count - 1] = candidate;
        std::push_heap(heap, heap + count);
      }
    }
  });

  Neighbors<Scalar> neighbors{{queries.rows, count}, {queries.rows, count}};
  job.for_each_row(queries.rows, 64 * count, [&](Index query) {
    Candidate* heap = &heaps[query * count];
    std::sort_heap(heap, heap + count);
    for (Index i = 0; i < count; ++i)
      std::tie(neighbors.distances.row(query)[i], neighbors.indices.row(query)[i]) = heap[i];
  });
  return neighbors;
}

template Matrix<float> pairwise_distances(MatrixView<const float>, MatrixView<const float>, const DistanceOptions&);
template Matrix<double> pairwise_distances(MatrixView<const double>, MatrixView<const double>, const DistanceOptions&);
template Neighbors<float> nearest_neighbors(MatrixView<const float>, MatrixView<const float>, Index,
                                            const DistanceOptions&);
template Neighbors<double> nearest_neighbors(MatrixView<const double>, MatrixView<const double>, Index,
                                             const DistanceOptions&);

}  // namespace lbpcore
