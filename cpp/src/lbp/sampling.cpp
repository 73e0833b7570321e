#include "lbp/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "support/check.hpp"

namespace lbpcore {
namespace {

/// A position along one axis: the pixel on the centre's side of it, the next one outwards, and that one's share.
struct Split {
  int inner;
  int outer;
  int share;
};

Split split(double position) {
  constexpr int steps = kernels::weight_unit / 2;  // Even shares, so that a half of one is exact.
  const auto rounded = static_cast<int>(std::lround(std::abs(position) * steps));
  const int sign = position < 0 ? -1 : 1;
  const int share = 2 * (rounded % steps);
  return {sign * (rounded / steps), sign * (rounded / steps + (share > 0 ? 1 : 0)), share};
}

}  // namespace

// Rounding depends only on the distances from the centre, and treats all axes alike. So mirrored and transposed
// offsets get mirrored and transposed weights, and the weights always sum to weight_unit.
kernels::Sample fixed_point_sample(Offset offset) {
  constexpr std::int64_t unit = kernels::weight_unit;
  const Split axes[3] = {split(offset.dx), split(offset.dy), split(offset.dz)};
  // Each bit of a corner's number is an axis. At first an entry holds the weight of all the corners that are outer
  // ones along those axes. The corners that are outer along a further axis too are then taken out of it.
  std::int64_t weights[8];
  for (int corner = 0; corner < 8; ++corner) {
    std::int64_t product = 1;
    for (int axis = 0; axis < 3; ++axis) product *= (corner >> axis & 1) != 0 ? axes[axis].share : unit;
    weights[corner] = (product + unit * unit / 2) / (unit * unit);
  }
  int mirrored = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (int corner = 0; corner < 8; ++corner) {
      if ((corner >> axis & 1) == 0) weights[corner] -= weights[corner | 1 << axis];
    }
    if (axes[axis].outer < axes[axis].inner) mirrored |= 1 << axis;
  }
  const auto low = [&](int axis) { return std::min(axes[axis].inner, axes[axis].outer); };
  const auto high = [&](int axis) { return std::max(axes[axis].inner, axes[axis].outer); };
  kernels::Sample sample{low(1), low(0), high(1), high(0), {}, offset.dy, offset.dx, low(2), high(2)};
  for (int corner = 0; corner < 8; ++corner)
    sample.weights[corner] = static_cast<float>(weights[corner ^ mirrored]) / unit;
  return sample;
}

void include(Reach& reach, const kernels::Sample& sample) {
  reach = {std::max({reach.dy, -sample.top, sample.bottom}), std::max({reach.dx, -sample.left, sample.right}),
           std::max({reach.dz, -sample.front, sample.back})};
}

Sampling sampling_of(const Pattern& pattern) {
  using kernels::Labelling;
  constexpr Labelling by_mapping[] = {Labelling::raw, Labelling::uniform, Labelling::rotation_rank,
                                      Labelling::rotation_uniform, Labelling::count};
  Sampling sampling{
      kernels::Arithmetic::whole_pixels, {}, pattern.reach(), by_mapping[static_cast<int>(pattern.mapping())]};
  sampling.samples.reserve(pattern.bits());
  for (auto offset = pattern.offsets().rbegin(); offset != pattern.offsets().rend(); ++offset) {
    const kernels::Sample& sample = sampling.samples.emplace_back(fixed_point_sample(*offset));
    if (sample.top != sample.bottom || sample.left != sample.right || sample.front != sample.back)
      sampling.arithmetic = kernels::Arithmetic::fixed_point;
  }
  return sampling;
}

void check_code_bytes(const Pattern& pattern, int bytes) {
  require(pattern.code_bytes() == bytes, "this pattern has codes of ", pattern.code_bytes(), " bytes, not ", bytes);
}

}  // namespace lbpcore
