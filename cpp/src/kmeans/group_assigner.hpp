/// For many centroids of long rows.
///
/// Nearby centroids form groups. A sample has an upper bound on the distance to its own centroid, and a lower bound
/// for the others of each group (Ding and others' Yinyang k-means). Only groups whose bound is reached are scanned,
/// and the scan itself gives lower bounds; a label changes only on `Space::cost`. So the result is Lloyd's.
#pragma once

#include <vector>

#include "kmeans/assigner.hpp"

namespace lbpcore {

template <typename Scalar>
class GroupAssigner : public Assigner<Scalar> {
  using Base = Assigner<Scalar>;
  using Base::centroids_, Base::drifts_, Base::job_, Base::labels_, Base::slack_, Base::space_;

 public:
  /// Directions are quantised as seen from `mean`.
  GroupAssigner(const Space<Scalar>& space, std::vector<Scalar> mean, Index cluster_count, Job& job);

  std::pair<Buffer<std::int32_t>, Buffer<Scalar>> conclude(MatrixView<const Scalar> centroids) override {
    this->assign(centroids);
    Buffer<Scalar> costs = this->costs(centroids);
    return {std::move(labels_), std::move(costs)};
  }

 private:
  struct Worker {
    std::vector<std::int32_t> listed;  ///< For each group, room for a tile's samples.
    std::vector<Index> counts;
    std::vector<Scalar> costs;
    std::vector<Scalar> bounds;
    std::vector<Scalar> least;
  };

  void forget(Index sample) override;
  void forget_all() override;
  Index prepare() override;
  void assign_range(Index first, Index end, int index) override;

  void quantise_samples();
  void assign_tile(Index first, Index end, Worker& worker);
  void scan(Index panel, Index group, Index first, Index count, Worker& worker);
  /// Checks the centroids of `panel` that `bounds` do not rule out. Returns the least bound among the sample's others.
  Scalar settle(Index sample, Index panel, Scalar* bounds, Scalar& cost);
  Scalar* lower(Index sample) { return &lower_[sample * lower_stride_]; }

  Index cluster_count_;
  Index panels_;
  Index panels_per_group_;
  Index groups_;
  Index lower_stride_;
  Index pairs_;  ///< Of 16-bit integers in a quantised row.
  std::vector<Worker> workers_;

  std::vector<Scalar> mean_;
  Buffer<std::int32_t> quanta_;
  Buffer<Scalar> norms_;
  Scalar sample_error_ = 0;

  Buffer<std::int32_t> own_places_;
  Buffer<Scalar> upper_;
  Buffer<Scalar> lower_;

  // A centroid's place is its position in the order that forms the panels and groups.
  std::vector<std::int32_t> by_place_;
  std::vector<std::int32_t> places_;
  std::vector<Scalar> group_drifts_;
  Buffer<Scalar> panel_values_;
  Buffer<std::int32_t> panel_quanta_;
  std::vector<Scalar> panel_norms_;
  std::vector<Scalar> panel_offsets_;
  Scalar cosine_error_ = 0;
};

/// What a `GroupAssigner` keeps for each sample: its quantised copy, and its bounds.
Index group_assigner_row_bytes(const SampleShape& samples, Index cluster_count);

}  // namespace lbpcore
