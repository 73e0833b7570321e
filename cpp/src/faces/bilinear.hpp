/// Reads an image between its pixels.
#pragma once

#include <algorithm>
#include <cstdint>

#include "lbpcore/views.hpp"

namespace lbpcore {

/// 65536 times the value at (x, y), which have 32 bits of fraction, of which the top 8 are used. The edge repeats.
inline int bilinear(MatrixView<const std::uint8_t> image, Index x, Index y) {
  x = std::clamp<Index>(x, 0, (image.cols - 1) << 32);
  y = std::clamp<Index>(y, 0, (image.rows - 1) << 32);
  const auto across = static_cast<int>(x >> 24 & 255);
  const auto down = static_cast<int>(y >> 24 & 255);
  const std::uint8_t* top = image.row(y >> 32) + (x >> 32);
  const std::uint8_t* bottom = top + (down > 0 ? image.stride : 0);
  const Index right = across > 0 ? 1 : 0;
  const int upper = 256 * top[0] + across * (top[right] - top[0]);
  const int lower = 256 * bottom[0] + across * (bottom[right] - bottom[0]);
  return 256 * upper + down * (lower - upper);
}

}  // namespace lbpcore
