/// Counts cosines at and between sorted cuts.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "support/cpu.hpp"

namespace lbpcore {

/// A count for each cell. It is empty until something is counted.
struct Tally {
  std::vector<std::uint8_t> counts;
  std::vector<Index> carries;

  Index operator[](Index cell) const { return counts.empty() ? 0 : counts[cell] + 256 * carries[cell]; }
};

/// Cell 2k holds the scores that equal cut k, and cell 2k + 1 those between it and the next.
template <typename Scalar>
class Cuts {
 public:
  /// With `grid`, there are further cuts every 2^-15 from -1 to 1.
  Cuts(std::vector<Scalar> scores, bool grid) : cuts_(std::move(scores)), firsts_(kernels::cut_segments + 1) {
    constexpr int steps = 1 << 15;
    for (int step = -steps; grid && step <= steps; ++step) cuts_.push_back(static_cast<Scalar>(step) / steps);
    cuts_.push_back(-2);
    sort_cuts();
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
    const auto count = static_cast<Index>(cuts_.size());

    // A bucket for each segment numbers the segments. Then each gets a bucket for every few of its cuts.
    std::vector<std::int32_t> buckets(count);
    const auto count_in_buckets = [&] {
      real_kernels<Scalar>().find_buckets(firsts_.data(), cuts_.data(), count, buckets.data());
      starts_.assign(firsts_.back() + 1, 0);
      for (Index cut = 1; cut < count; ++cut) ++starts_[buckets[cut] + 1];
    };
    std::iota(firsts_.begin(), firsts_.end(), 0);
    count_in_buckets();
    for (Index segment = 0; segment < kernels::cut_segments; ++segment)
      firsts_[segment + 1] = firsts_[segment] + starts_[segment + 1] / 6 + 1;
    count_in_buckets();
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    cuts_.resize(count + kernels::cut_window, infinity);
  }

  Index cells() const { return 2 * (static_cast<Index>(cuts_.size()) - kernels::cut_window); }

  /// The least and the greatest score that a cell can hold.
  Scalar floor(Index cell) const { return cell % 2 == 0 ? cuts_[cell / 2] : std::nextafter(cuts_[cell / 2], infinity); }
  Scalar ceiling(Index cell) const {
    return cell % 2 == 0 ? cuts_[cell / 2] : std::nextafter(std::min<Scalar>(2, cuts_[cell / 2 + 1]), -infinity);
  }

  void count(const Scalar* scores, Index length, Tally& tally) const {
    tally.counts.resize(cells());
    tally.carries.resize(cells());
    real_kernels<Scalar>().count_in_cells({firsts_.data(), starts_.data(), cuts_.data()}, scores, length,
                                          tally.counts.data(), tally.carries.data());
  }

 private:
  /// Dealing them into equal parts of their range leaves only a few to compare in each.
  void sort_cuts() {
    const auto parts = static_cast<Index>(cuts_.size());
    const auto part_of = [&](Scalar cut) {
      return static_cast<Index>((std::clamp<double>(cut, -1, 1) + 1) / 2 * static_cast<double>(parts - 1));
    };
    std::vector<std::int32_t> ends(parts + 1);
    for (const Scalar cut : cuts_) ++ends[part_of(cut) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<Scalar> dealt(parts);
    for (const Scalar cut : cuts_) dealt[ends[part_of(cut)]++] = cut;
    for (Index part = 0, first = 0; part < parts; first = ends[part++]) {
      if (ends[part] - first > 1) std::sort(dealt.begin() + first, dealt.begin() + ends[part]);
    }
    cuts_ = std::move(dealt);
  }

  static constexpr Scalar infinity = std::numeric_limits<Scalar>::infinity();

  std::vector<Scalar> cuts_;
  std::vector<std::int32_t> firsts_;
  std::vector<std::int32_t> starts_;
};

}  // namespace lbpcore
