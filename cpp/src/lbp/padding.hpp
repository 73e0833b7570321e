/// Copies a rectangle of an image, with its border, into a buffer in which a kernel meets no edge.
#pragma once

#include <algorithm>
#include <cstring>

#include "lbpcore/lbp.hpp"
#include "support/arithmetic.hpp"
#include "support/cpu.hpp"
#include "support/scratch.hpp"

namespace lbpcore {

struct Rectangle {
  Index y;
  Index x;
  Index height;
  Index width;

  Index bottom() const { return y + height; }
  Index right() const { return x + width; }
  Index pixels() const { return height * width; }
  bool empty() const { return height <= 0 || width <= 0; }
};

inline Rectangle intersect(Rectangle a, Rectangle b) {
  const Index y = std::max(a.y, b.y);
  const Index x = std::max(a.x, b.x);
  return {y, x, std::max<Index>(0, std::min(a.bottom(), b.bottom()) - y),
          std::max<Index>(0, std::min(a.right(), b.right()) - x)};
}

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
  Padder(ImageBatch<const Pixel> images, Reach reach, Border border)
      : images_(images), reach_(reach), border_(border) {}

  /// A copy of `area` that can be read `reach` pixels beyond each side, and a vector further at the end of a
  /// row. It lasts until the next call.
  MatrixView<const Pixel> pad(Index index, Rectangle area) {
    const MatrixView<const Pixel> image{images_.row(index, 0), images_.height, images_.width, images_.row_stride};
    const Index step = images_.pixel_stride;
    constexpr Index line = 64 / sizeof(Pixel);
    const Index lead = round_up(reach_.dx, line);
    const Index stride = round_up(area.width + 2 * Index{reach_.dx}, line);
    const Index rows = area.height + 2 * Index{reach_.dy};
    Pixel* const top = buffer_.reserve(lead + rows * stride + kernels::max_lanes) + lead;
    const Index begin = std::max<Index>(0, area.x - reach_.dx);
    const Index end = std::min(image.cols, area.x + area.width + reach_.dx);
    const Border border = border_;
    for (Index row = 0, first = area.y - reach_.dy; row < rows; ++row) {
      Pixel* to = top + row * stride + (begin - area.x);
      const Index y = source_index(first + row, image.rows, border);
      if (y < 0) {
        std::fill_n(to, end - begin, Pixel{0});
      } else if (step == 1) {
        std::memcpy(to, image.row(y) + begin, (end - begin) * sizeof(Pixel));
      } else {
        pixel_kernels<Pixel>().gather(image.row(y) + begin * step, step, end - begin, to);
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
  ImageBatch<const Pixel> images_;
  Reach reach_;
  Border border_;
  Scratch<Pixel> buffer_;
};

}  // namespace lbpcore
