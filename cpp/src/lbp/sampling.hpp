/// A pattern as the kernels take it.
#pragma once

#include <vector>

#include "kernels/table.hpp"
#include "lbpcore/pattern.hpp"

/// For explicit instantiations.
#define LBPCORE_FOR_EACH_PIXEL(apply) apply(std::uint8_t) apply(std::uint16_t) apply(float) apply(double)

namespace lbpcore {

struct Sampling {
  kernels::Arithmetic arithmetic;
  std::vector<kernels::Sample> samples;  ///< Least significant bit first.
  Reach reach;
  kernels::Labelling labelling;

  int bits() const { return static_cast<int>(samples.size()); }
};

Sampling sampling_of(const Pattern& pattern);

/// The four pixels around `offset`, with lbpcore's fixed-point weights.
kernels::Sample fixed_point_sample(Offset offset);

/// Widens `reach` to take in the sample's pixels.
void include(Reach& reach, const kernels::Sample& sample);

}  // namespace lbpcore
