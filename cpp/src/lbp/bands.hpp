/// Cuts an area of an image into tiles that fit the cache, and whose neighbours can all be read.
#pragma once

#include <type_traits>

#include "lbp/padding.hpp"
#include "lbp/sampling.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

/// The pixels that get a code.
inline Rectangle coded_area(ImageSize image, Reach reach, Border border) {
  if (border != Border::valid) return {0, 0, image.height, image.width};
  const ImageSize window{2 * Index{reach.dy} + 1, 2 * Index{reach.dx} + 1};
  require(image.height >= window.height && image.width >= window.width,
          "without a border, this pattern needs images of at least ", window.height, "x", window.width, " pixels, not ",
          image.height, "x", image.width);
  return {reach.dy, reach.dx, image.height - window.height + 1, image.width - window.width + 1};
}

/// The work of coding a pixel, where a 3x3 code of bytes is 1.
template <typename Pixel>
Index coding_cost(const Sampling& sampling) {
  const Index bytes = divide_up(sampling.bits(), 8);
  return sampling.arithmetic == kernels::Arithmetic::whole_pixels ? bytes * Index{sizeof(Pixel)} : 16 * bytes;
}

/// An area as a grid of bands. A band is several times its border, so that copying the border stays cheap.
class Bands {
 public:
  Bands(Rectangle area, const Sampling& sampling, Index pixel_bytes) : area_(area) {
    const bool plain = sampling.arithmetic == kernels::Arithmetic::whole_pixels;
    const Index pixels = plain ? (1 << 17) / pixel_bytes : 1 << 15;
    const Index widest = plain ? 1 << 14 : std::max<Index>(1024, 4 * Index{sampling.reach.dx});
    across_ = divide_up(area.width, widest);
    width_ = round_up(divide_up(area.width, across_), kernels::max_lanes);
    height_ = std::min(area.height, round_up(std::max(pixels / width_, 8 * Index{sampling.reach.dy} + 1), 4));
  }

  Index count() const { return across_ * divide_up(area_.height, height_); }
  Index pixels_each() const { return height_ * width_; }

  Rectangle operator[](Index index) const {
    return intersect(area_, {area_.y + index / across_ * height_, area_.x + index % across_ * width_, height_, width_});
  }

 private:
  Rectangle area_;
  Index across_;
  Index width_;
  Index height_;
};

/// Cuts a band into tiles. The inside of a wide image is read in place; the rest is padded.
template <typename Pixel>
class BandReader {
 public:
  BandReader(ImageBatch<const Pixel> images, const Sampling& sampling, Border border)
      : images_(images), reach_(sampling.reach), arithmetic_(sampling.arithmetic), padder_(images, reach_, border) {}

  /// Calls `body(area, pixels)` for each tile.
  template <typename Body>
  void read(Index image, Rectangle band, const Body& body) {
    const auto emit = [&](Rectangle area, bool in_place) {
      if (area.empty()) return;
      const Pixel* source = images_.row(image, area.y) + area.x * images_.pixel_stride;
      const MatrixView<const Pixel> rows =
          in_place ? MatrixView<const Pixel>{source, area.height, area.width, images_.row_stride}
                   : padder_.pad(image, area);
      if (!in_place) check(rows);
      const Index lookahead = in_place ? reach_.dy + 4 : area.width == band.width ? area.height : 0;
      body(area,
           kernels::Pixels<Pixel>{rows.data, rows.stride, rows.rows, rows.cols, source, images_.row_stride, lookahead});
      if (in_place) check(rows);  // Afterwards, when the tile is in cache.
    };

    const Index margin = round_up(reach_.dx, kernels::max_lanes);
    Rectangle inside =
        intersect(band, {reach_.dy, margin, images_.height - 2 * Index{reach_.dy}, images_.width - reach_.dx - margin});
    inside.width -= inside.width % kernels::max_lanes;
    if (inside.empty() || images_.pixel_stride != 1 || inside.width * Index{sizeof(Pixel)} < min_bytes_in_place) {
      emit(band, false);
      return;
    }
    emit({band.y, band.x, inside.y - band.y, band.width}, false);
    emit(inside, true);
    emit({inside.y, band.x, inside.height, inside.x - band.x}, false);
    emit({inside.y, inside.right(), inside.height, band.right() - inside.right()}, false);
    emit({inside.bottom(), band.x, band.bottom() - inside.bottom(), band.width}, false);
  }

 private:
  static constexpr Index min_bytes_in_place = 1024;

  /// Refuses values that have no place in the order. The drop-ins take them, as their originals do.
  void check([[maybe_unused]] MatrixView<const Pixel> tile) const {
    if constexpr (std::is_floating_point_v<Pixel>) {
      const bool interpolates = arithmetic_ == kernels::Arithmetic::fixed_point;
      if (!interpolates && arithmetic_ != kernels::Arithmetic::whole_pixels) return;
      const kernels::Rows<Pixel> rows{tile.row(-reach_.dy) - reach_.dx, tile.stride, tile.cols + 2 * Index{reach_.dx},
                                      nullptr, tile.rows + 2 * Index{reach_.dy}};
      require(!real_kernels<Pixel>().contains_nan(rows, interpolates),
              interpolates ? "an image contains NaN or infinity, which cannot be interpolated"
                           : "an image contains NaN, which is neither above nor below its neighbours");
    }
  }

  ImageBatch<const Pixel> images_;
  Reach reach_;
  kernels::Arithmetic arithmetic_;
  Padder<Pixel> padder_;
};

}  // namespace lbpcore
