/// k-means clustering. `Scalar` is float or double.
#pragma once

#include <cstdint>

#include "lbpcore/containers.hpp"
#include "lbpcore/distance.hpp"

namespace lbpcore {

/// Where the first centroids come from, unless they are given.
enum class Seeding : std::uint8_t {
  plus_plus,  ///< Greedy k-means++.
  sample,     ///< Distinct rows at random.
  uniform,    ///< Uniformly from each column's range, after the metric's normalisation.
  cluster,    ///< The clusters of a random tenth of the rows, or of at least two rows for each cluster.
};

struct KmeansOptions {
  /// Euclidean, l1, cosine or correlation. Centroids are means, medians for l1, and unit vectors for the last two.
  Metric metric = Metric::euclidean;
  Seeding seeding = Seeding::plus_plus;
  Index restarts = 1;  ///< The run with the lowest inertia is kept.
  Index max_iterations = 300;
  /// Stop once the centroids' squared moves sum to at most this times the columns' mean variance.
  double tolerance = 1e-4;
  const double* weights = nullptr;  ///< One for each sample, or null for ones.
  std::uint64_t seed = 0;
  Execution execution;  ///< Progress counts iterations.
};

template <typename Scalar>
struct Clusters {
  Matrix<Scalar> centroids;
  Buffer<std::int32_t> labels;  ///< Each sample's nearest centroid. Ties go to the lower index.
  double inertia = 0;           ///< The weighted sum of distances, which are squared for the Euclidean metric.
  Index iterations = 0;
};

/// Lloyd's algorithm. Bounds skip only distances that cannot change a label. A cluster that falls empty takes the
/// sample that is furthest from its centroid, so one stays empty only if there are too few distinct samples.
template <typename Scalar>
Clusters<Scalar> kmeans(MatrixView<const Scalar> samples, Index cluster_count, const KmeansOptions& options = {});

/// The same from given centroids, once.
template <typename Scalar>
Clusters<Scalar> kmeans(MatrixView<const Scalar> samples, MatrixView<const Scalar> start,
                        const KmeansOptions& options = {});

/// What `kmeans` and `kmeans_streamed` need.
MemoryNeeds kmeans_memory(const SampleShape& samples, Index cluster_count, Metric metric);

/// Labels and inertia under centroids that `kmeans` returned. It reads `metric`, `weights` and `execution`.
template <typename Scalar>
Clusters<Scalar> assign_clusters(MatrixView<const Scalar> samples, MatrixView<const Scalar> centroids,
                                 const KmeansOptions& options = {});

}  // namespace lbpcore
