/// Keeps each centroid at the centre of its samples as they move.
#pragma once

#include <vector>

#include "kmeans/assigner.hpp"

namespace lbpcore {

template <typename Scalar>
class CentroidUpdater {
 public:
  CentroidUpdater(const Space<Scalar>& space, Assigner<Scalar>& assigner, Matrix<Scalar>& centroids, Job& job);

  /// Takes the assigner's latest moves, fills empty clusters, and updates the centroids of the clusters that changed.
  /// Returns the sum of their squared moves.
  double update(std::vector<Move> moves);

 private:
  void apply(const std::vector<Move>& moves);
  /// Returns whether any sample moved.
  bool fill_empty_clusters();
  void mean_of(Index cluster, Scalar* out) const;
  void median_of(const std::int32_t* members, Index count, Scalar* out) const;

  const Space<Scalar>& space_;
  Assigner<Scalar>& assigner_;
  Matrix<Scalar>& centroids_;
  Job& job_;
  // Only samples of positive weight are members.
  std::vector<Index> sizes_;
  std::vector<double> weights_;
  std::vector<std::uint8_t> changed_;
  // Sums are of differences from a first member, so that equal samples have exactly themselves as their mean.
  std::vector<std::int32_t> anchors_;
  Matrix<double> sums_;
};

}  // namespace lbpcore
