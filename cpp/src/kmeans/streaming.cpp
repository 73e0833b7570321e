// Lloyd's algorithm from sums over blocks of samples.
#include "lbpcore/streaming.hpp"

#include <vector>

#include "kmeans/lloyd.hpp"
#include "kmeans/problem.hpp"
#include "linalg/packed_matrix.hpp"

namespace lbpcore {
namespace {

/// The samples' mean variance over the columns. Their scatter about the mean of all is their cost, plus the scatter of
/// the clusters' means, less that of each mean about its centroid.
template <typename Scalar>
double mean_variance(const ClusterStatistics<Scalar>& statistics, MatrixView<const Scalar> centroids) {
  const Index features = centroids.cols;
  std::vector<double> mean(features);
  double total_weight = 0;
  for (Index cluster = 0; cluster < centroids.rows; ++cluster) {
    const double* sums = statistics.sums.row(cluster);
    total_weight += sums[features];
    for (Index i = 0; i < features; ++i) mean[i] += sums[features] * centroids.row(cluster)[i] + sums[i];
  }
  require(total_weight > 0, "every sample_weight is zero");
  double scatter = statistics.cost;
  for (Index cluster = 0; cluster < centroids.rows; ++cluster) {
    const double* sums = statistics.sums.row(cluster);
    const double weight = sums[features];
    for (Index i = 0; i < features && weight > 0; ++i) {
      const double step = sums[i] / weight;
      const double offset = centroids.row(cluster)[i] + step - mean[i] / total_weight;
      scatter += weight * (offset * offset - step * step);
    }
  }
  return std::max(0.0, scatter) / total_weight / static_cast<double>(features);
}

/// Moves each centroid to its cluster's mean, or for an empty cluster to one of the furthest samples.
template <typename Scalar>
LloydStep update(const ClusterStatistics<Scalar>& statistics, Matrix<Scalar>& centroids, Metric metric) {
  const Index features = centroids.cols;
  require(statistics.sums.rows == centroids.rows && statistics.sums.cols == features + 1 &&
              (statistics.furthest.rows == 0 || statistics.furthest.cols == features),
          "a pass's sums and furthest samples must fit centroids of ", centroids.view());
  LloydStep step{0, mean_variance(statistics, centroids.view())};
  Matrix<Scalar> means = copy_of(centroids.view());
  for (Index cluster = 0, taken = 0; cluster < centroids.rows; ++cluster) {
    const double* sums = statistics.sums.row(cluster);
    Scalar* mean = means.row(cluster);
    if (sums[features] > 0) {
      for (Index i = 0; i < features; ++i) mean[i] = static_cast<Scalar>(mean[i] + sums[i] / sums[features]);
    } else if (taken < statistics.furthest.rows) {
      std::copy_n(statistics.furthest.row(taken++), features, mean);
    }
  }
  Matrix<Scalar> moved = centroids_of(means.view(), metric);
  for (Index cluster = 0; cluster < centroids.rows; ++cluster)
    step.squared_moves += squared_distance(moved.row(cluster), centroids.row(cluster), features);
  centroids = std::move(moved);
  return step;
}

}  // namespace

template <typename Scalar>
Clusters<Scalar> kmeans_streamed(MatrixView<const Scalar> start, const ClusterPass<Scalar>& pass,
                                 const KmeansOptions& options) {
  check_stopping(options);
  Job job(options.execution, options.max_iterations);
  require_finite<Scalar>({start, "init"}, job);
  Clusters<Scalar> result;
  result.centroids = centroids_of(start, options.metric);
  result.iterations = iterate_lloyd(options, job, 1, [&] {
    job.report();
    return update(pass(result.centroids.view(), false), result.centroids, options.metric);
  });
  result.inertia = inertia_of(pass(result.centroids.view(), true).cost, options.metric);
  job.report();
  return result;
}

template Clusters<float> kmeans_streamed(MatrixView<const float>, const ClusterPass<float>&, const KmeansOptions&);
template Clusters<double> kmeans_streamed(MatrixView<const double>, const ClusterPass<double>&, const KmeansOptions&);

}  // namespace lbpcore
