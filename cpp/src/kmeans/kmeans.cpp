#include "lbpcore/kmeans.hpp"

#include <limits>

#include "kmeans/centroids.hpp"
#include "kmeans/group_assigner.hpp"
#include "kmeans/margin_assigner.hpp"
#include "kmeans/moments.hpp"
#include "kmeans/seeding.hpp"
#include "lbpcore/streaming.hpp"
#include "support/check.hpp"
#include "support/packed_matrix.hpp"

namespace lbpcore {
namespace {

template <typename Scalar>
void check(MatrixView<const Scalar> samples, MatrixView<const Scalar> centroids, const KmeansOptions& options) {
  constexpr Index max_rows = std::numeric_limits<std::int32_t>::max();
  constexpr Index max_clusters = Index{1} << 24;
  const Metric metric = options.metric;
  require(metric != Metric::chi2 && metric != Metric::intersection,
          "k-means takes the metric euclidean, l1, cosine or correlation");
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

/// The weighted sum of the costs as distances.
template <typename Scalar>
double inertia_of(const Buffer<Scalar>& costs, const double* weights, Metric metric) {
  double sum = 0;
  for (Index row = 0; row < costs.size(); ++row) sum += (weights != nullptr ? weights[row] : 1) * costs[row];
  return is_angle(metric) ? sum / 2 : sum;
}

/// Lloyd's algorithm on one set of samples, from any number of starts.
template <typename Scalar>
class Lloyd {
 public:
  Lloyd(const Space<Scalar>& space, Index cluster_count, const KmeansOptions& options, Job& job)
      : space_(space), options_(options), job_(job) {
    const auto [data, rows, features, stride] = space.samples;
    Moments<Scalar> moments({space.samples, "samples"}, job);
    settled_ = options.tolerance * std::max(0.0, moments.variance) / static_cast<double>(features);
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

  /// Each iteration adds `progress_unit` to the job's progress, and so does each that is not needed.
  Clusters<Scalar> run(Matrix<Scalar> centroids, Index progress_unit) {
    assigner_->restart(centroids.view());
    CentroidUpdater<Scalar> updater(space_, *assigner_, centroids, job_);
    Index iterations = 0;
    for (bool done = false; !done;) {
      done = updater.update(assigner_->assign(centroids.view())) <= settled_;
      done = ++iterations == options_.max_iterations || done;
      job_.advance(progress_unit * (done ? options_.max_iterations - iterations + 1 : 1));
      job_.checkpoint();
    }
    auto [labels, costs] = assigner_->conclude(centroids.view());
    const double inertia = inertia_of(costs, space_.weights, space_.metric);
    return {std::move(centroids), std::move(labels), inertia, iterations};
  }

 private:
  const Space<Scalar>& space_;
  const KmeansOptions& options_;
  Job& job_;
  double settled_;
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
  check(samples, start, options);
  require(start.rows <= samples.rows, "n_clusters=", start.rows, " exceeds n_samples=", samples.rows);
  require(options.weights == nullptr || *std::max_element(options.weights, options.weights + samples.rows) > 0,
          "every sample_weight is zero");
  require(options.restarts >= 1, "n_init=", options.restarts, " must be at least 1");
  require(options.max_iterations >= 1, "max_iter=", options.max_iterations, " must be at least 1");
  require(options.tolerance >= 0, "tol=", options.tolerance, " must be at least 0");
  const double copy = static_cast<double>(samples.rows) * static_cast<double>(samples.cols * sizeof(Scalar));
  require_memory(GroupAssigner<Scalar>::bytes(samples.rows, samples.cols, start.rows) + is_angle(options.metric) * copy,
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

/// Each sample's label and cost.
template <typename Scalar>
std::pair<Buffer<std::int32_t>, Buffer<Scalar>> label(MatrixView<const Scalar> samples,
                                                      MatrixView<const Scalar> centroids, Metric metric,
                                                      const Execution& execution) {
  Job job(execution, samples.rows * centroids.rows);
  require_finite<Scalar>({centroids, "centroids"}, job);
  Buffer<std::int32_t> labels(samples.rows);
  Buffer<Scalar> costs(samples.rows);
  search_all<Scalar>({samples, "samples"}, centroids, metric, 1, job, [&](Index first, Index rows, const auto* found) {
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
Clusters<Scalar> kmeans(MatrixView<const Scalar> samples, Index cluster_count, const KmeansOptions& options) {
  return fit(samples, {nullptr, cluster_count, samples.cols}, options);
}

template <typename Scalar>
Clusters<Scalar> kmeans(MatrixView<const Scalar> samples, MatrixView<const Scalar> start,
                        const KmeansOptions& options) {
  require(start.data != nullptr, "start has no data");
  return fit(samples, start, options);
}

template <typename Scalar>
Clusters<Scalar> assign_clusters(MatrixView<const Scalar> samples, MatrixView<const Scalar> centroids,
                                 const KmeansOptions& options) {
  check(samples, centroids, options);
  auto [labels, costs] = label(samples, centroids, options.metric, options.execution);
  return {copy_of(centroids), std::move(labels), inertia_of(costs, options.weights, options.metric), 0};
}

template <typename Scalar>
Assignments add_cluster_sums(MatrixView<const Scalar> block, MatrixView<const Scalar> centroids,
                             MatrixView<double> sums, const KmeansOptions& options) {
  require(options.metric != Metric::l1, "medians cannot be found from sums");
  require(sums.rows == centroids.rows && sums.cols == centroids.cols + 1, "sums of ", sums, " do not fit centroids of ",
          centroids);
  check(block, centroids, options);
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
  template Matrix<Scalar> centroids_of(MatrixView<const Scalar>, Metric);                                              \
  template Clusters<Scalar> kmeans(MatrixView<const Scalar>, Index, const KmeansOptions&);                             \
  template Clusters<Scalar> kmeans(MatrixView<const Scalar>, MatrixView<const Scalar>, const KmeansOptions&);          \
  template Clusters<Scalar> assign_clusters(MatrixView<const Scalar>, MatrixView<const Scalar>, const KmeansOptions&); \
  template Assignments add_cluster_sums(MatrixView<const Scalar>, MatrixView<const Scalar>, MatrixView<double>,        \
                                        const KmeansOptions&);
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
