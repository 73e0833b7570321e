// Assigning samples to given centroids, once.
#include "kmeans/moments.hpp"
#include "kmeans/problem.hpp"
#include "lbpcore/streaming.hpp"
#include "search/search.hpp"

namespace lbpcore {
namespace {

/// Each sample's label and cost.
template <typename Scalar>
std::pair<Buffer<std::int32_t>, Buffer<Scalar>> label(MatrixView<const Scalar> samples,
                                                      MatrixView<const Scalar> centroids, Metric metric,
                                                      const Execution& execution) {
  Job job(execution, samples.rows * centroids.rows);
  require_finite<Scalar>({centroids, "centroids"}, job);
  Buffer<std::int32_t> labels(samples.rows);
  Buffer<Scalar> costs(samples.rows);
  const Method method = choose_method<Scalar>({samples.rows, centroids.rows, centroids.cols, 1, cost_term(metric)});
  search_all<Scalar>({samples, "samples"}, centroids, {metric, method, 1}, job,
                     [&](Index first, Index rows, const auto* found) {
                       for (Index i = 0; i < rows; ++i) {
                         labels[first + i] = static_cast<std::int32_t>(found[i].index);
                         costs[first + i] = found[i].cost;
                       }
                     });
  // If every cost is next to nothing, the centroids may be too close to tell apart. Measuring them refuses that.
  if (std::all_of(costs.begin(), costs.end(), [](Scalar cost) { return cost < least_square<Scalar>; }))
    static_cast<void>(Moments<Scalar>({centroids, "centroids"}, job));
  return {std::move(labels), std::move(costs)};
}

}  // namespace

template <typename Scalar>
Clusters<Scalar> assign_clusters(MatrixView<const Scalar> samples, MatrixView<const Scalar> centroids,
                                 const KmeansOptions& options) {
  check_clustering(samples, centroids, options);
  auto [labels, costs] = label(samples, centroids, options.metric, options.execution);
  return {copy_of(centroids), std::move(labels), inertia_of(costs, options.weights, options.metric), 0};
}

template <typename Scalar>
Assignments add_cluster_sums(MatrixView<const Scalar> block, MatrixView<const Scalar> centroids,
                             MatrixView<double> sums, const KmeansOptions& options) {
  require(options.metric != Metric::l1, "medians cannot be found from sums");
  require(sums.rows == centroids.rows && sums.cols == centroids.cols + 1, "sums of ", sums, " do not fit centroids of ",
          centroids);
  check_clustering(block, centroids, options);
  auto [labels, costs] = label(block, centroids, options.metric, options.execution);
  Job job(options.execution, 0);
  Assignments result{std::move(labels), Buffer<double>(block.rows)};
  std::copy(costs.begin(), costs.end(), result.costs.data());
  // Each task has clusters of its own, so every sum is in the samples' order.
  job.for_each(job.threads(), [&](Index task, int /*worker*/) {
    std::vector<Scalar> direction(is_angle(options.metric) ? block.cols : 0);
    for (Index row = 0; row < block.rows; ++row) {
      const Index cluster = result.labels[row];
      if (cluster * job.threads() / centroids.rows != task) continue;
      const double weight = options.weights != nullptr ? options.weights[row] : 1;
      if (!direction.empty()) to_direction(block.row(row), options.metric, direction.data(), block.cols);
      real_kernels<Scalar>().accumulate(direction.empty() ? block.row(row) : direction.data(), centroids.row(cluster),
                                        weight, sums.row(cluster), block.cols);
      sums.row(cluster)[block.cols] += weight;
    }
  });
  return result;
}

template <typename Scalar>
Matrix<Scalar> centroids_of(MatrixView<const Scalar> means, Metric metric) {
  Matrix<Scalar> centroids = copy_of(means);
  for (Index row = 0; is_angle(metric) && row < means.rows; ++row)
    to_direction(centroids.row(row), metric, centroids.row(row), means.cols);
  return centroids;
}

#define LBPCORE_INSTANTIATE(Scalar)                                                                                    \
  template Clusters<Scalar> assign_clusters(MatrixView<const Scalar>, MatrixView<const Scalar>, const KmeansOptions&); \
  template Assignments add_cluster_sums(MatrixView<const Scalar>, MatrixView<const Scalar>, MatrixView<double>,        \
                                        const KmeansOptions&);                                                         \
  template Matrix<Scalar> centroids_of(MatrixView<const Scalar>, Metric);
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
