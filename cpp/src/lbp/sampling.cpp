#include "lbp/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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

// Rounding depends only on the distances from the centre, and treats both axes alike. So mirrored and transposed
// offsets get mirrored and transposed weights, and the weights always sum to weight_unit.
kernels::Sample fixed_point_sample(Offset offset) {
  constexpr int unit = kernels::weight_unit;
  const Split y = split(offset.dy);
  const Split x = split(offset.dx);
  const int corner = (y.share * x.share + unit / 2) / unit;
  int weights[2][2] = {{unit - y.share - x.share + corner, x.share - corner}, {y.share - corner, corner}};
  if (y.outer < y.inner) std::swap(weights[0], weights[1]);
  if (x.outer < x.inner) {
    for (auto& row : weights) std::swap(row[0], row[1]);
  }
  kernels::Sample sample{std::min(y.inner, y.outer),
                         std::min(x.inner, x.outer),
                         std::max(y.inner, y.outer),
                         std::max(x.inner, x.outer),
                         {},
                         offset.dy,
                         offset.dx};
  for (int row = 0; row < 2; ++row) {
    for (int column = 0; column < 2; ++column)
      sample.weights[2 * row + column] = static_cast<float>(weights[row][column]) / unit;
  }
  return sample;
}

void include(Reach& reach, const kernels::Sample& sample) {
  reach = {std::max({reach.dy, -sample.top, sample.bottom}), std::max({reach.dx, -sample.left, sample.right})};
}

Sampling sampling_of(const Pattern& pattern) {
  using kernels::Labelling;
  constexpr Labelling by_mapping[] = {Labelling::raw, Labelling::uniform, Labelling::rotation_rank,
                                      Labelling::rotation_uniform};
  Sampling sampling{
      kernels::Arithmetic::whole_pixels, {}, pattern.reach(), by_mapping[static_cast<int>(pattern.mapping())]};
  sampling.samples.reserve(pattern.bits());
  for (auto offset = pattern.offsets().rbegin(); offset != pattern.offsets().rend(); ++offset) {
    const kernels::Sample& sample = sampling.samples.emplace_back(fixed_point_sample(*offset));
    if (sample.top != sample.bottom || sample.left != sample.right)
      sampling.arithmetic = kernels::Arithmetic::fixed_point;
  }
  return sampling;
}

void check_code_bytes(const Pattern& pattern, int bytes) {
  require(pattern.code_bytes() == bytes, "this pattern has codes of ", pattern.code_bytes(), " bytes, not ", bytes);
}

}  // namespace lbpcore
