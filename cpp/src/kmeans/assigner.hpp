/// Keeps each sample with its nearest centroid as the centroids move. Bounds never change a label.
#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "kmeans/space.hpp"
#include "linalg/quantised.hpp"

namespace lbpcore {

struct Move {
  std::int32_t sample;
  std::int32_t from;  ///< -1 the first time.
};

template <typename Scalar>
class Assigner {
 public:
  Assigner(const Space<Scalar>& space, Index cluster_count, Job& job)
      : space_(space), job_(job), slack_(sum_slack<Scalar>(space.samples.cols)), drifts_(cluster_count) {}

  virtual ~Assigner() = default;

  /// Forgets the labels.
  void restart(MatrixView<const Scalar> centroids) {
    centroids_ = copy_of(centroids);
    labels_ = Buffer<std::int32_t>(space_.samples.rows);
    std::fill(labels_.begin(), labels_.end(), -1);
    forget_all();
  }

  /// Updates the labels, and lists the samples whose label changed, in order.
  std::vector<Move> assign(MatrixView<const Scalar> centroids) {
    job_.for_each_row(centroids.rows, 2 * centroids.cols, [&](Index label) {
      drifts_[label] = space_.length(space_.cost(centroids.row(label), centroids_.row(label))) * (1 + slack_);
      std::copy_n(centroids.row(label), centroids.cols, centroids_.row(label));
    });
    const Index rows = space_.samples.rows;
    const Index step = prepare();
    std::vector<std::vector<Move>> by_task(divide_up(rows, step));
    job_.for_each(by_task.size(), [&](Index task, int worker) {
      const Index first = task * step;
      const Index end = std::min(rows, first + step);
      const std::vector<std::int32_t> before(&labels_[first], labels_.data() + end);
      assign_range(first, end, worker);
      Buffer<Move> moves(end - first);
      Index count = 0;
      for (Index sample = first; sample < end; ++sample) {
        moves[count] = {static_cast<std::int32_t>(sample), before[sample - first]};
        count += labels_[sample] != before[sample - first];
      }
      by_task[task].assign(moves.data(), moves.data() + count);
    });
    std::vector<Move> moves;
    for (const std::vector<Move>& some : by_task) moves.insert(moves.end(), some.begin(), some.end());
    return moves;
  }

  const std::int32_t* labels() const { return labels_.data(); }

  void relabel(Index sample, std::int32_t label) {
    labels_[sample] = label;
    forget(sample);
  }

  /// Each sample's cost under its label.
  Buffer<Scalar> costs(MatrixView<const Scalar> centroids) const {
    Buffer<Scalar> result(space_.samples.rows);
    job_.for_each_row(space_.samples.rows, centroids.cols, [&](Index sample) {
      result[sample] = space_.cost(space_.samples.row(sample), centroids.row(labels_[sample]));
    });
    return result;
  }

  /// The last assignment: each sample's label, and its cost as a search gives it. Only `restart` may follow.
  virtual std::pair<Buffer<std::int32_t>, Buffer<Scalar>> conclude(MatrixView<const Scalar> centroids) = 0;

 protected:
  /// Drops a sample's bounds, or every sample's.
  virtual void forget(Index sample) = 0;
  virtual void forget_all() = 0;
  /// Takes in the new `centroids_` and their `drifts_`, and returns how many samples make a task.
  virtual Index prepare() = 0;
  virtual void assign_range(Index first, Index end, int worker) = 0;

  const Space<Scalar>& space_;
  Job& job_;
  Scalar slack_;  ///< The relative rounding error of a cost.
  Buffer<std::int32_t> labels_;
  Matrix<Scalar> centroids_;
  std::vector<Scalar> drifts_;
};

}  // namespace lbpcore
