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

/// A padded rectangle, with the slices before and after it.
template <typename Pixel>
struct Padded {
  MatrixView<const Pixel> rows;
  Index slice_stride;
};

template <typename Pixel>
class Padder {
 public:
  /// `depth` images in a row make a volume.
  Padder(ImageBatch<const Pixel> images, Index depth, Reach reach, Border border)
      : images_(images), depth_(depth), reach_(reach), border_(border) {}

  /// A copy of `area` that can be read `reach` pixels beyond each side, and a vector further at the end of a
  /// row. It lasts until the next call.
  Padded<Pixel> pad(Index index, Rectangle area) {
    constexpr Index line = 64 / sizeof(Pixel);
    const Index lead = round_up(reach_.dx, line);
    const Index stride = round_up(area.width + 2 * Index{reach_.dx}, line);
    const Index slice_stride = (area.height + 2 * Index{reach_.dy}) * stride;
    Pixel* const middle = buffer_.reserve(lead + (2 * Index{reach_.dz} + 1) * slice_stride + kernels::max_lanes) +
                          lead + reach_.dz * slice_stride;
    const Index z = index % depth_;
    for (Index dz = -reach_.dz; dz <= reach_.dz; ++dz) {
      Pixel* const top = middle + dz * slice_stride;
      if (const Index source = source_index(z + dz, depth_, border_); source >= 0) {
        copy(index - z + source, area, top, stride);
      } else {
        std::fill_n(top - reach_.dx, slice_stride, Pixel{0});
      }
    }
    return {{middle + reach_.dy * stride, area.height, area.width, stride}, slice_stride};
  }

 private:
  void copy(Index index, Rectangle area, Pixel* top, Index stride) const {
    const MatrixView<const Pixel> image{images_.row(index, 0), images_.height, images_.width, images_.row_stride};
    const Index step = images_.pixel_stride;
    const Index rows = area.height + 2 * Index{reach_.dy};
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
  }

  ImageBatch<const Pixel> images_;
  Index depth_;
  Reach reach_;
  Border border_;
  Scratch<Pixel> buffer_;
};

}  // namespace lbpcore
