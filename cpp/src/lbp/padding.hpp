/// Copies a rectangle of an image, with its border, into a buffer in which a kernel meets no edge.
#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/table.hpp"
#include "lbpcore/containers.hpp"
#include "lbpcore/lbp.hpp"
#include "support/arithmetic.hpp"

namespace lbpcore {

struct Rectangle {
  Index y;
  Index x;
  Index height;
  Index width;
};

/// The row or column that stands at `index` on an axis of `size`, or -1 where that is a zero.
inline Index source_index(Index index, Index size, Border border) {
  if (index >= 0 && index < size) return index;
  if (border == Border::zero) return -1;
  if (border == Border::edge || size == 1) return index < 0 ? 0 : size - 1;
  const Index period = 2 * (size - 1);
  const Index phase = std::abs(index) % period;
  return phase < size ? phase : period - phase;
}

template <typename Pixel>
class Padder {
 public:
  Padder(Offset reach, Border border) : reach_(reach), border_(border) {}

  /// A copy of `area` that can be read `reach` pixels beyond each side, and a vector further at the end of a
  /// row. It lasts until the next call.
  MatrixView<const Pixel> pad(MatrixView<const Pixel> image, Rectangle area) {
    constexpr Index line = 64 / sizeof(Pixel);
    const Index lead = round_up(reach_.dx, line);
    const Index stride = round_up(area.width + 2 * Index{reach_.dx}, line);
    const Index rows = area.height + 2 * Index{reach_.dy};
    if (const Index size = lead + rows * stride + kernels::max_lanes; buffer_.size() < size) {
      buffer_ = Buffer<Pixel>(size);
      std::fill(buffer_.begin(), buffer_.end(), Pixel{0});
    }

    Pixel* const top = buffer_.data() + lead;
    const Index begin = std::max<Index>(0, area.x - reach_.dx);
    const Index end = std::min(image.cols, area.x + area.width + reach_.dx);
    const Border border = border_;
    for (Index row = 0, first = area.y - reach_.dy; row < rows; ++row) {
      Pixel* to = top + row * stride + (begin - area.x);
      const Index y = source_index(first + row, image.rows, border);
      if (y < 0) {
        std::fill_n(to, end - begin, Pixel{0});
      } else {
        std::memcpy(to, image.row(y) + begin, (end - begin) * sizeof(Pixel));
      }
    }
    // A column outside the image repeats one that was just copied.
    const auto fill_column = [&](Index x) {
      const Index source = source_index(x, image.cols, border);
      Pixel* to = top + (x - area.x);
      for (Index row = 0; row < rows; ++row) to[row * stride] = source < 0 ? Pixel{0} : to[row * stride + source - x];
    };
    for (Index x = area.x - reach_.dx; x < begin; ++x) fill_column(x);
    for (Index x = end; x < area.x + area.width + reach_.dx; ++x) fill_column(x);
    return {top + reach_.dy * stride, area.height, area.width, stride};
  }

 private:
  Offset reach_;
  Border border_;
  Buffer<Pixel> buffer_;
};

}  // namespace lbpcore
