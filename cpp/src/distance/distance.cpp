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
  for_each_distance_tile<Scalar>({left, right, options.metric}, {distances.values.data(), a.rows, b.rows}, job,
                                 [](const DistanceTile<Scalar>&) {});
  return distances;
}

template Matrix<float> pairwise_distances(MatrixView<const float>, MatrixView<const float>, const DistanceOptions&);
template Matrix<double> pairwise_distances(MatrixView<const double>, MatrixView<const double>, const DistanceOptions&);

}  // namespace lbpcore
