/// k-means's first centroids.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "kmeans/space.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace lbpcore {

template <typename Scalar>
Matrix<Scalar> gather_rows(MatrixView<const Scalar> matrix, const std::vector<Index>& rows) {
  Matrix<Scalar> result{static_cast<Index>(rows.size()), matrix.cols};
  for (Index i = 0; i < result.rows; ++i) std::copy_n(matrix.row(rows[i]), matrix.cols, result.row(i));
  return result;
}

/// `count` different samples. Those without weight come only when the others run out.
template <typename Scalar>
std::vector<Index> draw_rows(const Space<Scalar>& space, Index count, Random& random) {
  std::vector<Index> rows(space.samples.rows);
  std::iota(rows.begin(), rows.end(), 0);
  const Index weighted =
      std::partition(rows.begin(), rows.end(), [&](Index row) { return space.weight(row) > 0; }) - rows.begin();
  std::sort(rows.begin(), rows.begin() + weighted);
  for (Index i = 0; i < std::min(count, weighted); ++i) std::swap(rows[i], rows[i + random.below(weighted - i)]);
  rows.resize(count);
  return rows;
}

template <typename Scalar>
Matrix<Scalar> draw_uniformly(MatrixView<const Scalar> samples, Index count, Random& random) {
  std::vector<Scalar> low(samples.row(0), samples.row(0) + samples.cols);
  std::vector<Scalar> high(low);
  for (Index row = 1; row < samples.rows; ++row) {
    for (Index i = 0; i < samples.cols; ++i) {
      low[i] = std::min(low[i], samples.row(row)[i]);
      high[i] = std::max(high[i], samples.row(row)[i]);
    }
  }
  Matrix<Scalar> points{count, samples.cols};
  for (Index row = 0; row < count; ++row) {
    for (Index i = 0; i < samples.cols; ++i)
      points.row(row)[i] = static_cast<Scalar>(low[i] + (high[i] - low[i]) * (random.signed_unit() + 1) / 2);
  }
  return points;
}

/// Greedy k-means++: each centroid is the best of a few samples, drawn in proportion to what they cost so far.
template <typename Scalar>
std::vector<Index> draw_spread_rows(const Space<Scalar>& space, Index count, Random& random, Job& job) {
  const MatrixView<const Scalar> samples = space.samples;
  const Index trials = 2 + static_cast<Index>(std::log(static_cast<double>(count)));
  const Index block =
      std::clamp<Index>(6144 / samples.cols, 16, 1024);  // It stays in the nearest cache for all trials.
  const Index blocks = divide_up(samples.rows, block);
  std::vector<Scalar> costs(samples.rows, 1);
  std::vector<std::vector<Scalar>> trial_costs(trials, costs);
  std::vector<double> totals(blocks);
  std::vector<std::vector<double>> trial_totals(trials, totals);
  for (Index row = 0; row < samples.rows; ++row) totals[row / block] += space.weight(row);

  const auto draw = [&] {
    double left = std::accumulate(totals.begin(), totals.end(), 0.0) * (random.signed_unit() + 1) / 2;
    Index part = 0;
    for (; part + 1 < blocks && left >= totals[part]; ++part) left -= totals[part];
    Index row = part * block;
    while (row + 1 < samples.rows && (left -= space.weight(row) * costs[row]) >= 0) ++row;
    return row;
  };
  std::vector<Index> chosen;
  while (static_cast<Index>(chosen.size()) < count) {
    std::vector<Index> candidates(chosen.empty() ? 1 : trials);
    std::generate(candidates.begin(), candidates.end(), draw);
    job.for_each_row(blocks, block * trials * (samples.cols + 16) / 2, [&](Index part) {
      const Index first = part * block;
      const Index size = std::min(block, samples.rows - first);
      for (std::size_t trial = 0; trial < candidates.size(); ++trial) {
        Scalar* out = &trial_costs[trial][first];
        space.costs({samples.row(first), samples.stride, samples.cols, nullptr, size}, samples.row(candidates[trial]),
                    out);
        double total = 0;
        for (Index i = 0; i < size; ++i) {
          if (!chosen.empty()) out[i] = std::min(out[i], costs[first + i]);
          total += space.weight(first + i) * out[i];
        }
        trial_totals[trial][part] = total;
      }
    });
    std::vector<double> sums(candidates.size());
    for (std::size_t trial = 0; trial < sums.size(); ++trial) {
      sums[trial] = std::accumulate(trial_totals[trial].begin(), trial_totals[trial].end(), 0.0);
    }
    const Index best = std::min_element(sums.begin(), sums.end()) - sums.begin();
    chosen.push_back(candidates[best]);
    costs.swap(trial_costs[best]);
    totals.swap(trial_totals[best]);
    job.checkpoint();
  }
  return chosen;
}

}  // namespace lbpcore
