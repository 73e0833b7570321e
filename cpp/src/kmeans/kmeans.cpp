#include "lbpcore/kmeans.hpp"

#include <limits>

#include "distance/directions.hpp"
#include "kmeans/centroids.hpp"
#include "kmeans/seeding.hpp"
#include "lbpcore/streaming.hpp"
#include "support/check.hpp"
#include "support/packed_matrix.hpp"

namespace lbpcore {
namespace {

/// The rows themselves, or for an angle their directions, which `storage` then holds.
template <typename Scalar>
MatrixView<const Scalar> in_space(NamedRows<Scalar> set, Metric metric, Matrix<Scalar>& storage, Job& job) {
  if (metric == Metric::euclidean || metric == Metric::l1) {
    finite_row_norms(set.rows, set.name, job);
    return set.rows;
  }
  storage = Matrix<Scalar>{set.rows.rows, set.rows.cols};
  std::atomic<bool> usable{true};
  job.for_each_row(set.rows.rows, 2 * set.rows.cols, [&](Index row) {
    if (!to_direction(set.rows.row(row), metric, storage.row(row), storage.cols)) usable = false;
  });
  if (!usable) fail_on_bad_row({set}, metric);
  return storage.view();
}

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
  const bool copies = metric == Metric::cosine || metric == Metric::correlation;
  require_memory(
      Assigner<Scalar>::bytes(samples.rows, samples.cols, centroids.rows) +
          (copies ? static_cast<double>(samples.rows) * static_cast<double>(samples.cols * sizeof(Scalar)) : 0),
      "k-means", options.execution);
  if (options.weights == nullptr) return;
  for (Index row = 0; row < samples.rows; ++row) {
    require(options.weights[row] >= 0 && std::isfinite(options.weights[row]), "sample_weight[", row,
            "]=", options.weights[row], " must be finite and at least 0");
  }
}

template <typename Scalar>
Clusters<Scalar> conclude(const Space<Scalar>& space, Assigner<Scalar>& assigner, Matrix<Scalar> centroids,
                          Index iterations) {
  assigner.assign(centroids.view());
  const Buffer<Scalar> costs = assigner.costs(centroids.view());
  Clusters<Scalar> result{std::move(centroids), Buffer<std::int32_t>(costs.size()), 0, iterations};
  std::copy_n(assigner.labels(), costs.size(), result.labels.data());
  for (Index row = 0; row < costs.size(); ++row) result.inertia += space.weight(row) * costs[row];
  if (space.spherical()) result.inertia /= 2;  // |a - b|^2 = 2 (1 - cos) for unit vectors.
  return result;
}

/// Each iteration adds `progress_unit` to the job's progress, and so does each that is not needed.
template <typename Scalar>
Clusters<Scalar> lloyd(const Space<Scalar>& space, Assigner<Scalar>& assigner, Matrix<Scalar> centroids,
                       const KmeansOptions& options, Job& job, Index progress_unit) {
  const double settled = options.tolerance * assigner.variance() / static_cast<double>(centroids.cols);
  assigner.restart(centroids.view());
  CentroidUpdater<Scalar> updater(space, assigner, centroids, job);
  Index iterations = 0;
  for (bool done = false; !done;) {
    done = updater.update(assigner.assign(centroids.view())) <= settled;
    done = ++iterations == options.max_iterations || done;
    job.advance(progress_unit * (done ? options.max_iterations - iterations + 1 : 1));
    job.checkpoint();
  }
  return conclude(space, assigner, std::move(centroids), iterations);
}

template <typename Scalar>
Matrix<Scalar> first_centroids(const Space<Scalar>& space, Index count, const KmeansOptions& options, Random& random,
                               Job& job) {
  if (options.seeding == Seeding::plus_plus)
    return gather_rows(space.samples, draw_spread_rows(space, count, random, job));
  if (options.seeding == Seeding::sample) return gather_rows(space.samples, draw_rows(space, count, random));
  if (options.seeding == Seeding::uniform) {
    Matrix<Scalar> points = draw_uniformly(space.samples, count, random);
    for (Index row = 0; space.spherical() && row < count; ++row)
      to_direction(points.row(row), space.metric, points.row(row), points.cols);
    return points;
  }
  const std::vector<Index> rows =
      draw_rows(space, std::min(space.samples.rows, std::max(space.samples.rows / 10, 2 * count)), random);
  const Matrix<Scalar> subset = gather_rows(space.samples, rows);
  std::vector<double> weights(rows.size());
  std::transform(rows.begin(), rows.end(), weights.begin(), [&](Index row) { return space.weight(row); });
  const Space<Scalar> part{subset.view(), space.weights != nullptr ? weights.data() : nullptr, space.metric};
  Assigner<Scalar> assigner(part, count, job);
  return lloyd(part, assigner, copy_of(row_range(subset.view(), 0, count)), options, job, 0).centroids;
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
  const Index runs = start.data == nullptr ? options.restarts : 1;
  Job job(options.execution, runs * options.max_iterations);
  Matrix<Scalar> directions;
  Matrix<Scalar> start_directions;
  const Space<Scalar> space{in_space<Scalar>({samples, "samples"}, options.metric, directions, job), options.weights,
                            options.metric};
  if (start.data != nullptr) start = in_space<Scalar>({start, "init"}, options.metric, start_directions, job);
  Assigner<Scalar> assigner(space, start.rows, job);
  Random random(options.seed);
  Clusters<Scalar> best;
  for (Index run = 0; run < runs; ++run) {
    Matrix<Scalar> centroids =
        start.data != nullptr ? copy_of(start) : first_centroids(space, start.rows, options, random, job);
    Clusters<Scalar> result = lloyd(space, assigner, std::move(centroids), options, job, 1);
    if (run == 0 || result.inertia < best.inertia) best = std::move(result);
  }
  job.report();
  return best;
}

/// Calls `work(space, assigner, job)`, with the assigner ready for `centroids`.
template <typename Scalar, typename Work>
auto with_assigner(MatrixView<const Scalar> samples, MatrixView<const Scalar> centroids, const KmeansOptions& options,
                   const Work& work) {
  check(samples, centroids, options);
  Job job(options.execution, 0);
  finite_row_norms(centroids, "centroids", job);
  Matrix<Scalar> directions;
  const Space<Scalar> space{in_space<Scalar>({samples, "samples"}, options.metric, directions, job), options.weights,
                            options.metric};
  Assigner<Scalar> assigner(space, centroids.rows, job);
  assigner.restart(centroids);
  return work(space, assigner, job);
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
  return with_assigner(samples, centroids, options, [&](const Space<Scalar>& space, Assigner<Scalar>& assigner, Job&) {
    return conclude(space, assigner, copy_of(centroids), 0);
  });
}

template <typename Scalar>
Assignments add_cluster_sums(MatrixView<const Scalar> block, MatrixView<const Scalar> centroids,
                             MatrixView<double> sums, const KmeansOptions& options) {
  require(options.metric != Metric::l1, "medians cannot be found from sums");
  require(sums.rows == centroids.rows && sums.cols == centroids.cols + 1, "sums of ", sums, " do not fit centroids of ",
          centroids);
  return with_assigner(block, centroids, options,
                       [&](const Space<Scalar>& space, Assigner<Scalar>& assigner, Job& job) {
                         assigner.assign(centroids);
                         Assignments result{Buffer<std::int32_t>(block.rows), Buffer<double>(block.rows)};
                         std::copy_n(assigner.labels(), block.rows, result.labels.data());
                         std::copy_n(assigner.costs(centroids).data(), block.rows, result.costs.data());
                         // Each task has clusters of its own, so every sum is in the samples' order.
                         job.for_each(job.threads(), [&](Index task, int /*worker*/) {
                           for (Index row = 0; row < block.rows; ++row) {
                             const Index label = result.labels[row];
                             if (label * job.threads() / centroids.rows != task) continue;
                             real_kernels<Scalar>().accumulate(space.samples.row(row), centroids.row(label),
                                                               space.weight(row), sums.row(label), block.cols);
                             sums.row(label)[block.cols] += space.weight(row);
                           }
                         });
                         return result;
                       });
}

#define LBPCORE_INSTANTIATE(Scalar)                                                                                    \
  template Clusters<Scalar> kmeans(MatrixView<const Scalar>, Index, const KmeansOptions&);                             \
  template Clusters<Scalar> kmeans(MatrixView<const Scalar>, MatrixView<const Scalar>, const KmeansOptions&);          \
  template Clusters<Scalar> assign_clusters(MatrixView<const Scalar>, MatrixView<const Scalar>, const KmeansOptions&); \
  template Assignments add_cluster_sums(MatrixView<const Scalar>, MatrixView<const Scalar>, MatrixView<double>,        \
                                        const KmeansOptions&);
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
