/// Keeps each sample with its nearest centroid as the centroids move.
///
/// Nearby centroids form groups. A sample has an upper bound on the distance to its own centroid, and a lower bound
/// for the others of each group (Ding and others' Yinyang k-means). Only groups whose bound is reached are scanned,
/// and the scan itself gives lower bounds; a label changes only on `Space::cost`. So the result is Lloyd's.
#pragma once

#include <vector>

#include "kmeans/space.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

struct Move {
  std::int32_t sample;
  std::int32_t from;  ///< -1 the first time.
};

template <typename Scalar>
class Assigner {
 public:
  Assigner(const Space<Scalar>& space, Index cluster_count, Job& job);

  static double bytes(Index samples, Index features, Index cluster_count);

  /// The sum of the columns' variances.
  double variance() const { return variance_; }

  /// Forgets the labels, and groups these centroids.
  void restart(MatrixView<const Scalar> centroids);

  /// Updates the labels, and lists the samples whose label changed, in order.
  std::vector<Move> assign(MatrixView<const Scalar> centroids);

  const std::int32_t* labels() const { return labels_.data(); }
  void relabel(Index sample, std::int32_t label);

  /// Each sample's cost under its label.
  Buffer<Scalar> costs(MatrixView<const Scalar> centroids) const;

 private:
  struct Worker;

  void measure_samples();
  /// Writes the row's offset from the samples' mean as a 16-bit unit vector. Returns its norm, and raises `error`.
  Scalar quantise(const Scalar* row, Scalar* scratch, std::int32_t* quanta, Scalar& error) const;
  void track(MatrixView<const Scalar> centroids);
  void assign_tile(Index first, Index end, Worker& worker, std::vector<Move>& moves);
  void scan(Index panel, Index group, Index first, Index count, Worker& worker);
  /// Checks the centroids of `panel` that `bounds` do not rule out. Returns the least bound among the sample's others.
  Scalar settle(Index sample, Index panel, Scalar* bounds, Scalar& cost);
  Scalar* lower(Index sample) { return &lower_[sample * lower_stride_]; }

  const Space<Scalar>& space_;
  Job& job_;
  Index cluster_count_;
  Index panels_;
  Index panels_per_group_;
  Index groups_;
  Index lower_stride_;
  Index pairs_;   ///< Of 16-bit integers in a quantised row.
  Scalar slack_;  ///< The relative rounding error of a cost.

  std::vector<Scalar> mean_;
  double variance_ = 0;
  Buffer<std::int32_t> quanta_;
  Buffer<Scalar> norms_;
  Scalar sample_error_ = 0;

  Buffer<std::int32_t> labels_;
  Buffer<std::int32_t> own_places_;
  Buffer<Scalar> upper_;
  Buffer<Scalar> lower_;

  // A centroid's place is its position in the order that forms the panels and groups.
  Matrix<Scalar> centroids_;
  std::vector<std::int32_t> by_place_;
  std::vector<std::int32_t> places_;
  std::vector<Scalar> drifts_;
  std::vector<Scalar> group_drifts_;
  Buffer<Scalar> panel_values_;
  Buffer<std::int32_t> panel_quanta_;
  std::vector<Scalar> panel_norms_;
  std::vector<Scalar> panel_offsets_;
  Scalar cosine_error_ = 0;
};

}  // namespace lbpcore
