/// Seeded random numbers that are the same on every platform, which the standard distributions are not.
#pragma once

#include <cstdint>
#include <random>

#include "lbpcore/views.hpp"

namespace lbpcore {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// An integer from 0 to `count` - 1.
  Index below(Index count) { return static_cast<Index>(engine_() % static_cast<std::uint64_t>(count)); }

  /// Uniform in the open interval (-1, 1), and never 0.
  double signed_unit() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-51 - 1; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace lbpcore
