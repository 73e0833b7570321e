#include "lbpcore/distance.hpp"

#include "distance/tiles.hpp"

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
  for_each_distance_tile<Scalar>({left, right, options.metric}, job, [&](const DistanceTile<Scalar>& tile) {
    const MatrixView<const Scalar> from = tile.distances;
    const Index together = from.cols == b.rows && from.stride == b.rows ? from.rows : 1;
    for (Index row = 0; row < from.rows; row += together)
      std::copy_n(from.row(row), together * from.cols, distances.row(tile.first_row + row) + tile.first_column);
  });
  return distances;
}

template Matrix<float> pairwise_distances(MatrixView<const float>, MatrixView<const float>, const DistanceOptions&);
template Matrix<double> pairwise_distances(MatrixView<const double>, MatrixView<const double>, const DistanceOptions&);

}  // namespace lbpcore
