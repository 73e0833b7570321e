#include "lbpcore/kmeans.hpp"

#include <limits>

#include "kmeans/centroids.hpp"
#include "kmeans/group_assigner.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/margin_assigner.hpp"
#include "kmeans/moments.hpp"
#include "kmeans/problem.hpp"
#include "kmeans/seeding.hpp"
#include "lbpcore/streaming.hpp"
#include "linalg/packed_matrix.hpp"
#include "support/check.hpp"

namespace lbpcore {
namespace {

/// Lloyd's algorithm on one set of samples, from any number of starts.
template <typename Scalar>
class Lloyd {
 public:
  Lloyd(const Space<Scalar>& space, Index cluster_count, const KmeansOptions& options, Job& job)
      : space_(space), options_(options), job_(job) {
    const auto [data, rows, features, stride] = space.samples;
    Moments<Scalar> moments({space.samples, "samples"}, job);
    mean_variance_ = std::max(0.0, moments.variance) / static_cast<double>(features);
    const SearchShape shape{rows, cluster_count, features, 1, cost_term(space.metric)};
    const Method method = choose_method<Scalar>(shape);
    if (method == Method::lanes || method == Method::tree) {
      assigner_ = std::make_unique<MarginAssigner<Scalar>>(space, shape, method, job);
    } else if (cluster_count <= 4 || cluster_count * (features + 32) * Index{sizeof(Scalar)} <= 6000) {
      assigner_ = std::make_unique<MarginAssigner<Scalar>>(space, shape, Method::rows, job);
    } else {
      assigner_ = std::make_unique<GroupAssigner<Scalar>>(space, std::move(moments.mean), cluster_count, job);
    }
  }

  /// `progress_unit` is as in `iterate_lloyd`.
  Clusters<Scalar> run(Matrix<Scalar> centroids, Index progress_unit) {
    assigner_->restart(centroids.view());
    CentroidUpdater<Scalar> updater(space_, *assigner_, centroids, job_);
    const Index iterations = iterate_lloyd(options_, job_, progress_unit, [&] {
      return LloydStep{updater.update(assigner_->assign(centroids.view())), mean_variance_};
    });
    auto [labels, costs] = assigner_->conclude(centroids.view());
    const double inertia = inertia_of(costs, space_.weights, space_.metric);
    return {std::move(centroids), std::move(labels), inertia, iterations};
  }

 private:
  const Space<Scalar>& space_;
  const KmeansOptions& options_;
  Job& job_;
  double mean_variance_;
  std::unique_ptr<Assigner<Scalar>> assigner_;
};

template <typename Scalar>
Matrix<Scalar> first_centroids(const Space<Scalar>& space, Index count, const KmeansOptions& options, Random& random,
                               Job& job) {
  if (options.seeding == Seeding::plus_plus)
    return gather_rows(space.samples, draw_spread_rows(space, count, random, job));
  if (options.seeding == Seeding::sample) return gather_rows(space.samples, draw_rows(space, count, random));
  if (options.seeding == Seeding::uniform)
    return centroids_of(draw_uniformly(space.samples, count, random).view(), space.metric);
  const std::vector<Index> rows =
      draw_rows(space, std::min(space.samples.rows, std::max(space.samples.rows / 10, 2 * count)), random);
  const Matrix<Scalar> subset = gather_rows(space.samples, rows);
  std::vector<double> weights(rows.size());
  std::transform(rows.begin(), rows.end(), weights.begin(), [&](Index row) { return space.weight(row); });
  const Space<Scalar> part{subset.view(), space.weights != nullptr ? weights.data() : nullptr, space.metric};
  return Lloyd<Scalar>(part, count, options, job).run(copy_of(row_range(subset.view(), 0, count)), 0).centroids;
}

/// `start` has no data if the first centroids are to be drawn.
template <typename Scalar>
Clusters<Scalar> fit(MatrixView<const Scalar> samples, MatrixView<const Scalar> start, const KmeansOptions& options) {
  check_clustering(samples, start, options);
  require(start.rows <= samples.rows, "n_clusters=", start.rows, " exceeds n_samples=", samples.rows);
  require(options.weights == nullptr || *std::max_element(options.weights, options.weights + samples.rows) > 0,
          "every sample_weight is zero");
  require(options.restarts >= 1, "n_init=", options.restarts, " must be at least 1");
  check_stopping(options);
  require_memory(kmeans_memory({samples.rows, samples.cols, sizeof(Scalar)}, start.rows, options.metric).whole,
                 "k-means", options.execution);
  const Index runs = start.data == nullptr ? options.restarts : 1;
  Job job(options.execution, runs * options.max_iterations);
  Matrix<Scalar> directions;
  Matrix<Scalar> start_directions;
  const Space<Scalar> space{in_space<Scalar>({samples, "samples"}, options.metric, directions, job), options.weights,
                            options.metric};
  Lloyd<Scalar> lloyd(space, start.rows, options, job);
  if (start.data != nullptr) {
    require_finite<Scalar>({start, "init"}, job);
    start = in_space<Scalar>({start, "init"}, options.metric, start_directions, job);
  }
  Random random(options.seed);
  Clusters<Scalar> best;
  for (Index run = 0; run < runs; ++run) {
    Matrix<Scalar> centroids =
        start.data != nullptr ? copy_of(start) : first_centroids(space, start.rows, options, random, job);
    Clusters<Scalar> result = lloyd.run(std::move(centroids), 1);
    if (run == 0 || result.inertia < best.inertia) best = std::move(result);
  }
  job.report();
  return best;
}

}  // namespace

MemoryNeeds kmeans_memory(const SampleShape& samples, Index cluster_count, Metric metric) {
  constexpr Index label_bytes = 40;     // A sample's label and cost, and its entries in the lists of moves.
  constexpr Index centroid_bytes = 48;  // For each feature: a centroid's copies, panels and sums.
  const Index copies = Index{samples.copied} + Index{is_angle(metric)};
  const auto per_row = static_cast<double>(copies * samples.features * samples.scalar_bytes + label_bytes +
                                           group_assigner_row_bytes(samples, cluster_count));
  const double centroids = static_cast<double>(cluster_count) * static_cast<double>(samples.features * centroid_bytes);
  const auto rows = static_cast<double>(samples.rows);
  // A streamed fit ends with every sample's label, in pieces and joined, and starts from a fit on some gathered rows.
  const double start = static_cast<double>(start_rows_per_cluster * cluster_count) *
                       (per_row + static_cast<double>(samples.features * samples.scalar_bytes));
  return {rows * per_row + centroids, 2 * centroids + 2 * sizeof(std::int32_t) * rows + start, per_row};
}

template <typename Scalar>
Clusters<Scalar> kmeans(MatrixView<const Scalar> samples, Index cluster_count, const KmeansOptions& options) {
  return fit(samples, {nullptr, cluster_count, samples.cols}, options);
}

template <typename Scalar>
Clusters<Scalar> kmeans(MatrixView<const Scalar> samples, MatrixView<const Scalar> start,
                        const KmeansOptions& options) {
  require(start.data != nullptr, "start has no data");
  return fit(samples, start, options);
}

#define LBPCORE_INSTANTIATE(Scalar)                                                        \
  template Clusters<Scalar> kmeans(MatrixView<const Scalar>, Index, const KmeansOptions&); \
  template Clusters<Scalar> kmeans(MatrixView<const Scalar>, MatrixView<const Scalar>, const KmeansOptions&);
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
