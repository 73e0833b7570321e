/// What a k-means problem must be, and what its solutions cost.
#pragma once

#include <limits>

#include "distance/directions.hpp"
#include "lbpcore/kmeans.hpp"

namespace lbpcore {

template <typename Scalar>
void check_clustering(MatrixView<const Scalar> samples, MatrixView<const Scalar> centroids,
                      const KmeansOptions& options) {
  constexpr Index max_rows = std::numeric_limits<std::int32_t>::max();
  constexpr Index max_clusters = Index{1} << 24;
  require(!takes_histograms(options.metric), "k-means takes the metric euclidean, l1, cosine or correlation");
  require(samples.rows >= 1 && samples.rows <= max_rows && samples.cols >= 1, "samples (", samples, ") must have 1 to ",
          max_rows, " rows and a feature");
  require(centroids.rows >= 1 && centroids.rows <= max_clusters, "n_clusters=", centroids.rows, " must be from 1 to ",
          max_clusters);
  require(centroids.cols == samples.cols, "samples (", samples, ") and centroids (", centroids,
          ") differ in their number of features");
  if (options.weights == nullptr) return;
  for (Index row = 0; row < samples.rows; ++row) {
    require(options.weights[row] >= 0 && std::isfinite(options.weights[row]), "sample_weight[", row,
            "]=", options.weights[row], " must be finite and at least 0");
  }
}

/// Between unit vectors, the cosine distance is half the squared Euclidean one.
inline double inertia_of(double cost, Metric metric) { return is_angle(metric) ? cost / 2 : cost; }

/// The weighted sum of the costs as distances.
template <typename Scalar>
double inertia_of(const Buffer<Scalar>& costs, const double* weights, Metric metric) {
  double sum = 0;
  for (Index row = 0; row < costs.size(); ++row) sum += (weights != nullptr ? weights[row] : 1) * costs[row];
  return inertia_of(sum, metric);
}

}  // namespace lbpcore
