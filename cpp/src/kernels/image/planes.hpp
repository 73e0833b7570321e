/// Builds codes of several bytes: each byte is computed as a plane of its own, and the planes are then interleaved.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

constexpr Index plane_length = 256;
using Planes = std::uint8_t[8][plane_length];

template <typename Code, int Count>
void interleave(const Planes& planes, Index length, void* codes, Index at) {
  Code* __restrict out = static_cast<Code*>(codes) + at;
  for (Index i = 0; i < length; ++i) {
    Code code = 0;
    LBPCORE_UNROLL
    for (int byte = 0; byte < Count; ++byte) code |= static_cast<Code>(Code{planes[byte][i]} << 8 * byte);
    out[i] = code;
  }
}

/// Writes `length` codes from their first `count` planes.
inline void interleave_planes(const Planes& planes, int count, Index length, void* codes, Index at) {
  using std::uint64_t;
  static constexpr decltype(&interleave<uint64_t, 8>) by_count[] = {
      interleave<std::uint8_t, 1>,  interleave<std::uint16_t, 2>, interleave<std::uint32_t, 3>,
      interleave<std::uint32_t, 4>, interleave<uint64_t, 5>,      interleave<uint64_t, 6>,
      interleave<uint64_t, 7>,      interleave<uint64_t, 8>};
  by_count[count - 1](planes, length, codes, at);
}

/// `byte_at(byte, y, x)` gives that byte of the codes for a vector of pixels. `codes` has the smallest unsigned type
/// of `bits` bits.
template <typename ByteAt>
LBPCORE_INLINE void code_planes(Index height, Index width, int bits, void* codes, Index stride, const ByteAt& byte_at) {
  const int count = (bits + 7) / 8;
  alignas(vector_bytes) Planes planes;
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; x += plane_length) {
      const Index length = lesser(plane_length, width - x);
      for (int byte = 0; byte < count; ++byte) {
        for (Index i = 0; i < length; i += vector_bytes) store_bytes(planes[byte] + i, byte_at(byte, y, x + i));
      }
      interleave_planes(planes, count, length, codes, y * stride + x);
    }
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
