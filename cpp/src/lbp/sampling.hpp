/// A pattern as the kernels take it.
#pragma once

#include <vector>

#include "kernels/table.hpp"
#include "lbpcore/pattern.hpp"

namespace lbpcore {

struct Sampling {
  kernels::Arithmetic arithmetic;
  std::vector<kernels::Sample> samples;  ///< Least significant bit first.
  Reach reach;
  kernels::Labelling labelling;

  int bits() const { return static_cast<int>(samples.size()); }
};

Sampling sampling_of(const Pattern& pattern);

/// The pixels around `offset`, with lbpcore's fixed-point weights.
kernels::Sample fixed_point_sample(Offset offset);

/// Widens `reach` to take in the sample's pixels.
void include(Reach& reach, const kernels::Sample& sample);

/// Fails unless the pattern's codes are integers of this many bytes.
void check_code_bytes(const Pattern& pattern, int bytes);

}  // namespace lbpcore
