/// K-SVD and k-means for samples that do not fit in memory. Each block of samples adds to sums, which may be kept on
/// different machines and added together. `Scalar` is float or double.
#pragma once

#include "lbpcore/kmeans.hpp"
#include "lbpcore/ksvd.hpp"

namespace lbpcore {

/// For the codes X of the samples Y. The caller owns them, and zeroes them before each iteration.
template <typename Scalar>
struct CodeSums {
  MatrixView<Scalar> codes_by_codes;    ///< X^T X, of (atoms, atoms).
  MatrixView<Scalar> codes_by_samples;  ///< X^T Y, of (atoms, features).
};

/// Codes a block with `atoms`, which are a fit's `next_atoms()`, and adds to `sums`. Returns each residual's norm.
template <typename Scalar>
Buffer<double> add_code_sums(MatrixView<const Scalar> block, MatrixView<const Scalar> atoms, CodeSums<Scalar> sums,
                             const PursuitOptions& options);

/// What a pass over all the blocks found.
template <typename Scalar>
struct CodeStatistics {
  CodeSums<const Scalar> sums;
  Index sample_count = 0;
  double squared_error = 0;              ///< Of all the residuals.
  MatrixView<const Scalar> worst;        ///< Some of the worst-fitted samples, to replace idle atoms.
  const double* worst_errors = nullptr;  ///< Their residuals' norms.
};

/// Finishes an iteration. Each atom in turn becomes the least-squares one for the codes as they are, twice over; the
/// sweep of `ksvd` refits the codes too. Momentum and the replacement of atoms are those of `ksvd`.
template <typename Scalar>
void update_ksvd(const CodeStatistics<Scalar>& statistics, KsvdResult<Scalar>& fit, const KsvdOptions& options);

struct Assignments {
  Buffer<std::int32_t> labels;
  Buffer<double> costs;  ///< Squared Euclidean distances; for an angle, between directions.
};

/// Assigns a block as `assign_clusters` does. To each centroid's row of `sums` it adds its samples' weighted
/// differences from it, and in one further column their weights. L1 is refused, as medians have no such sums.
template <typename Scalar>
Assignments add_cluster_sums(MatrixView<const Scalar> block, MatrixView<const Scalar> centroids,
                             MatrixView<double> sums, const KmeansOptions& options);

/// What a pass over all the blocks found. The views must last until the next pass.
template <typename Scalar>
struct ClusterStatistics {
  MatrixView<const double> sums;      ///< As `add_cluster_sums` leaves them.
  double cost = 0;                    ///< The weighted sum of the costs that it gave.
  MatrixView<const Scalar> furthest;  ///< Samples of positive cost and weight, furthest first, for empty clusters.
};

/// Calls `add_cluster_sums` on every block. In the `last` pass the centroids are final, and so are the labels.
template <typename Scalar>
using ClusterPass = std::function<ClusterStatistics<Scalar>(MatrixView<const Scalar> centroids, bool last)>;

/// `kmeans` from given centroids, with a `pass` for each iteration and one more. The result has no labels.
template <typename Scalar>
Clusters<Scalar> kmeans_streamed(MatrixView<const Scalar> start, const ClusterPass<Scalar>& pass,
                                 const KmeansOptions& options = {});

/// A good start, which spares many passes, is `kmeans` on this many random samples for each cluster.
constexpr Index start_rows_per_cluster = 32;

/// The centroids that stand for these means: for an angle their directions, where they have one.
template <typename Scalar>
Matrix<Scalar> centroids_of(MatrixView<const Scalar> means, Metric metric);

}  // namespace lbpcore
