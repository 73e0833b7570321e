/// Bit arithmetic that C++17 lacks. Kernels include it too, so each file has a copy of its own.
#pragma once

#include <cstdint>

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace lbpcore {

/// The place of the lowest bit that is set. There must be one.
static inline unsigned lowest_bit(std::uint64_t bits) {
#ifdef _MSC_VER
  unsigned long place;
  _BitScanForward64(&place, bits);
  return place;
#else
  return __builtin_ctzll(bits);
#endif
}

}  // namespace lbpcore
