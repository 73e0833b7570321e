#include "kmeans/centroids.hpp"

#include <numeric>
#include <utility>

#include "support/prefetch.hpp"

namespace lbpcore {
namespace {

/// Where half the weight lies on each side. If that holds between two values, it is their mean.
template <typename Scalar>
Scalar weighted_median(std::vector<std::pair<Scalar, double>>& values, double total) {
  std::sort(values.begin(), values.end());
  double below = 0;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    below += values[i].second;
    if (std::abs(2 * below - total) <= 1e-12 * total) return (values[i].first + values[i + 1].first) / 2;
    if (2 * below > total) return values[i].first;
  }
  return values.back().first;
}

template <typename Scalar>
Scalar median(Scalar* values, Index count) {
  Scalar* middle = values + count / 2;
  std::nth_element(values, middle, values + count);
  return count % 2 == 1 ? *middle : (*std::max_element(values, middle) + *middle) / 2;
}

}  // namespace

template <typename Scalar>
CentroidUpdater<Scalar>::CentroidUpdater(const Space<Scalar>& space, Assigner<Scalar>& assigner,
                                         Matrix<Scalar>& centroids, Job& job)
    : space_(space),
      assigner_(assigner),
      centroids_(centroids),
      job_(job),
      sizes_(centroids.rows),
      weights_(centroids.rows),
      changed_(centroids.rows),
      anchors_(centroids.rows),
      sums_{centroids.rows, space.l1() ? 0 : centroids.cols} {}

template <typename Scalar>
void CentroidUpdater<Scalar>::apply(const std::vector<Move>& moves) {
  const auto accumulate = real_kernels<Scalar>().accumulate;
  const std::int32_t* labels = assigner_.labels();
  // Each thread takes some of the clusters through all the moves in order, so the sums do not depend on the threads.
  const Index shares =
      sums_.cols >= 16 && static_cast<Index>(moves.size()) * sums_.cols > (1 << 16) ? job_.threads() : 1;
  job_.for_each(shares, [&](Index share, int /*worker*/) {
    const Index first = centroids_.rows * share / shares;
    const Index end = centroids_.rows * (share + 1) / shares;
    const auto change = [&](Index cluster, std::int32_t sample, int sign) {
      if (cluster < first || cluster >= end) return;
      if (sizes_[cluster] == 0) {
        anchors_[cluster] = sample;
        weights_[cluster] = 0;
        std::fill_n(sums_.row(cluster), sums_.cols, 0.0);
      }
      const double weight = sign * space_.weight(sample);
      accumulate(space_.samples.row(sample), space_.samples.row(anchors_[cluster]), weight, sums_.row(cluster),
                 sums_.cols);
      sizes_[cluster] += sign;
      weights_[cluster] += weight;
      changed_[cluster] = 1;
    };
    for (std::size_t i = 0; i < moves.size(); ++i) {
      const Move move = moves[i];
      if (i + 8 < moves.size()) prefetch(space_.samples.row(moves[i + 8].sample), sums_.cols);
      if (space_.weight(move.sample) == 0) continue;
      change(move.from, move.sample, -1);
      change(labels[move.sample], move.sample, 1);
    }
  });
}

template <typename Scalar>
bool CentroidUpdater<Scalar>::fill_empty_clusters() {
  if (std::find(sizes_.begin(), sizes_.end(), 0) == sizes_.end()) return false;
  const Buffer<Scalar> costs = assigner_.costs(centroids_.view());
  std::vector<std::int32_t> furthest;
  for (std::int32_t sample = 0; sample < costs.size(); ++sample) {
    if (costs[sample] > 0 && space_.weight(sample) > 0) furthest.push_back(sample);
  }
  const auto nearer = [&](std::int32_t a, std::int32_t b) { return std::pair(costs[a], b) < std::pair(costs[b], a); };
  std::make_heap(furthest.begin(), furthest.end(), nearer);
  const Scalar* last_taken = nullptr;
  for (std::int32_t cluster = 0; cluster < centroids_.rows; ++cluster) {
    while (sizes_[cluster] == 0 && !furthest.empty()) {
      std::pop_heap(furthest.begin(), furthest.end(), nearer);
      const std::int32_t sample = furthest.back();
      furthest.pop_back();
      Index& donor_size = sizes_[assigner_.labels()[sample]];
      const Scalar* row = space_.samples.row(sample);
      if (donor_size == 1 || (last_taken != nullptr && std::equal(row, row + centroids_.cols, last_taken))) continue;
      --donor_size;
      ++sizes_[cluster];
      assigner_.relabel(sample, cluster);
      last_taken = row;
    }
  }
  return last_taken != nullptr;
}

template <typename Scalar>
void CentroidUpdater<Scalar>::mean_of(Index cluster, Scalar* out) const {
  const Scalar* anchor = space_.samples.row(anchors_[cluster]);
  const double* sums = sums_.row(cluster);
  const double weight = weights_[cluster];
  for (Index i = 0; i < sums_.cols; ++i) out[i] = static_cast<Scalar>(anchor[i] + sums[i] / weight);
  // A sample that is its cluster's mean has norm 1 already, and directions that cancel have no mean.
  if (space_.spherical() && !std::equal(out, out + sums_.cols, anchor) && normalise(out, sums_.cols) == 0) {
    std::copy_n(centroids_.row(cluster), sums_.cols, out);
  }
}

template <typename Scalar>
void CentroidUpdater<Scalar>::median_of(const std::int32_t* members, Index count, Scalar* out) const {
  constexpr Index block = 16;  // Columns that share a cache line are gathered together.
  std::vector<Scalar> columns(block * count);
  std::vector<std::pair<Scalar, double>> weighted(space_.weights != nullptr ? count : 0);
  double total = 0;
  for (Index i = 0; i < count; ++i) total += space_.weight(members[i]);
  for (Index first = 0; first < centroids_.cols; first += block) {
    job_.checkpoint();
    const Index width = std::min(block, centroids_.cols - first);
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < width; ++j) columns[j * count + i] = space_.samples.row(members[i])[first + j];
    }
    for (Index j = 0; j < width; ++j) {
      for (std::size_t i = 0; i < weighted.size(); ++i)
        weighted[i] = {columns[j * count + i], space_.weight(members[i])};
      out[first + j] = weighted.empty() ? median(&columns[j * count], count) : weighted_median(weighted, total);
    }
  }
}

template <typename Scalar>
double CentroidUpdater<Scalar>::update(std::vector<Move> moves) {
  const Index rows = space_.samples.rows;
  apply(moves);
  // Taking out a heavy sample would leave its rounding error among the light ones, so weighted sums are made afresh.
  if (fill_empty_clusters() || space_.weights != nullptr) {
    std::fill(sizes_.begin(), sizes_.end(), 0);
    moves.resize(rows);
    for (std::int32_t sample = 0; sample < rows; ++sample) moves[sample] = {sample, -1};
    apply(moves);
  }

  std::vector<Index> starts(centroids_.rows + 1);
  std::partial_sum(sizes_.begin(), sizes_.end(), starts.begin() + 1);
  std::vector<std::int32_t> members(space_.l1() ? rows : 0);
  if (space_.l1()) {
    std::vector<Index> next(starts);
    for (std::int32_t sample = 0; sample < rows; ++sample) {
      if (space_.weight(sample) > 0) members[next[assigner_.labels()[sample]]++] = sample;
    }
  }

  const Index length = centroids_.cols;
  std::vector<double> shifts(centroids_.rows);
  job_.for_each_range(centroids_.rows, length * (space_.l1() ? 32 * rows / centroids_.rows : 16),
                      [&](Index first, Index end) {
                        std::vector<Scalar> centre(length);
                        for (Index cluster = first; cluster < end; ++cluster) {
                          if (std::exchange(changed_[cluster], 0) == 0 || sizes_[cluster] == 0) continue;
                          if (space_.l1()) {
                            median_of(&members[starts[cluster]], sizes_[cluster], centre.data());
                          } else {
                            mean_of(cluster, centre.data());
                          }
                          shifts[cluster] = squared_distance(centre.data(), centroids_.row(cluster), length);
                          std::copy(centre.begin(), centre.end(), centroids_.row(cluster));
                        }
                      });
  return std::accumulate(shifts.begin(), shifts.end(), 0.0);
}

template class CentroidUpdater<float>;
template class CentroidUpdater<double>;

}  // namespace lbpcore
