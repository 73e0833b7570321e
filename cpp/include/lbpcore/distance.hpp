/// Distances between rows, and the search for the nearest. `Scalar` is float or double.
#pragma once

#include <cstdint>

#include "lbpcore/containers.hpp"
#include "lbpcore/execution.hpp"

namespace lbpcore {

enum class Metric : std::uint8_t {
  euclidean,     ///< Not squared. Close rows are summed from their differences, and keep their precision.
  l1,            ///< sum |a - b|
  cosine,        ///< 1 - the cosine. No row may be zero.
  correlation,   ///< 1 - Pearson's r. No row may be constant.
  chi2,          ///< sum (a - b)^2 / (a + b), where 0 / 0 is 0. No value may be negative.
  intersection,  ///< 1 - sum min(a, b). No value may be negative.
};

struct DistanceOptions {
  Metric metric = Metric::euclidean;
  Execution execution;  ///< Progress counts pairs.
};

/// A row for each row of `a`, and a column for each row of `b`.
template <typename Scalar>
Matrix<Scalar> pairwise_distances(MatrixView<const Scalar> a, MatrixView<const Scalar> b,
                                  const DistanceOptions& options = {});

/// A row for each query, nearest first.
template <typename Scalar>
struct Neighbors {
  Matrix<Scalar> distances;
  Matrix<Index> indices;
};

/// The `count` rows of `gallery` that are nearest to each query. Ties go to the lower index. The search is exact,
/// and the other distances are not stored.
template <typename Scalar>
Neighbors<Scalar> nearest_neighbors(MatrixView<const Scalar> queries, MatrixView<const Scalar> gallery, Index count,
                                    const DistanceOptions& options = {});

}  // namespace lbpcore
