/// Computes the distances between two sets of rows, a tile at a time.
#pragma once

#include <functional>

#include "distance/comparer.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

template <typename Scalar>
struct DistanceTile {
  Index first_row;                     ///< Among `a`.
  Index first_column;                  ///< Among `b`.
  MatrixView<const Scalar> distances;  ///< Unless it is in `out`, a row can be read to the end of its last vector.
};

/// Checks that the rows have one length, and returns the number of pairs.
template <typename Scalar>
Index count_pairs(NamedRows<Scalar> a, NamedRows<Scalar> b);

/// Calls `body` in parallel for tiles that cover every pair. No distance depends on the threads.
/// If `out` has data, it has room for all the distances, and each tile is a part of it.
template <typename Scalar>
void for_each_distance_tile(const DistancePlan<Scalar>& plan, MatrixView<Scalar> out, Job& job,
                            const std::function<void(const DistanceTile<Scalar>&)>& body);

}  // namespace lbpcore
