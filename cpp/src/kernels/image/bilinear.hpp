/// Reads an image of bytes between its pixels.
#pragma once

#include <cstring>

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Only the loads are scalar. They have a loop of their own, so that the compiler vectorises the other two.
inline void add_bilinear(const Rows<std::uint8_t>& rows, const Index* xs, const Index* ys, Index count,
                         std::uint32_t* sums) {
  constexpr Index batch = 128;
  const Rows<std::uint8_t> image = rows;
  // The last column and row are read as the far side of the ones before them.
  const Index last_left = greater<Index>(image.length - 2, 0);
  const Index last_top = greater<Index>(image.count - 2, 0);
  const Index below = image.count > 1 ? image.stride : 0;
  const auto pair_at = [&](Index place) LBPCORE_INLINE_LAMBDA {
    std::uint16_t pair = image.data[place];
    if (image.length > 1) std::memcpy(&pair, image.data + place, sizeof(pair));
    return pair;
  };
  for (Index first = 0; first < count; first += batch) {
    const Index length = lesser(batch, count - first);
    Index places[batch];
    int across[batch];
    int down[batch];
    std::uint16_t uppers[batch];
    std::uint16_t lowers[batch];
    for (Index i = 0; i < length; ++i) {
      const Index x = lesser(greater<Index>(xs[first + i], 0) >> 24, (image.length - 1) << 8);
      const Index y = lesser(greater<Index>(ys[first + i], 0) >> 24, (image.count - 1) << 8);
      const Index left = lesser(x >> 8, last_left);
      const Index top = lesser(y >> 8, last_top);
      places[i] = top * image.stride + left;
      across[i] = static_cast<int>(x - (left << 8));
      down[i] = static_cast<int>(y - (top << 8));
    }
    for (Index i = 0; i < length; ++i) {
      uppers[i] = pair_at(places[i]);
      lowers[i] = pair_at(places[i] + below);
    }
    for (Index i = 0; i < length; ++i) {
      const int upper = (256 - across[i]) * (uppers[i] & 255) + across[i] * (uppers[i] >> 8);
      const int lower = (256 - across[i]) * (lowers[i] & 255) + across[i] * (lowers[i] >> 8);
      sums[first + i] += 256 * upper + down[i] * (lower - upper);
    }
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
