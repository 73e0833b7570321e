/// Cuts an area of an image into tiles that fit the cache, and whose neighbours can all be read.
#pragma once

#include <cmath>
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

/// A rectangle in some slices of a volume. An image is a volume of one slice.
struct Box {
  Rectangle area;
  Index z;
  Index depth;

  Index pixels() const { return area.pixels() * depth; }
  bool empty() const { return area.empty() || depth <= 0; }
};

/// How a batch falls into volumes, and which part of each gets codes.
struct Layout {
  Index volumes;
  Index depth;
  Box coded;
  Border border;
};

inline Index depth_of(Index count, const Pattern& pattern, const LbpOptions& options) {
  if (!pattern.is_for_volumes()) return 1;
  require(options.depth >= 0 && (options.depth == 0 || count % options.depth == 0), count,
          " slices do not make whole volumes of depth ", options.depth);
  return options.depth > 0 ? options.depth : std::max<Index>(1, count);
}

inline Index coded_depth(Index depth, Reach reach, Border border) {
  if (border != Border::valid) return depth;
  require(depth > 2 * Index{reach.dz}, "without a border, this pattern needs volumes of at least ", 2 * reach.dz + 1,
          " slices, not ", depth);
  return depth - 2 * Index{reach.dz};
}

template <typename Pixel>
Layout layout_of(ImageBatch<const Pixel> images, Index depth, Reach reach, Border border) {
  require(images.count >= 0 && images.height >= 0 && images.width >= 0, "images has a negative size");
  const Index slices = coded_depth(depth, reach, border);
  return {images.count / depth,
          depth,
          {coded_area({images.height, images.width}, reach, border), (depth - slices) / 2, slices},
          border};
}

/// The pixel of a mask or a label image at a tile's corner. A batch of fewer slices than the images repeats.
template <typename T>
const T* corner_in(ImageBatch<const T> batch, Index slice, Rectangle tile) {
  return batch.data == nullptr ? nullptr : batch.row(slice % batch.count, tile.y) + tile.x;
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
    const Index pixels = (plain ? (1 << 17) / pixel_bytes : 1 << 15) / (sampling.reach.dz + 1);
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
  /// Where `mask` is 0, any value is allowed.
  BandReader(ImageBatch<const Pixel> images, const Layout& layout, const Sampling& sampling,
             ImageBatch<const std::uint8_t> mask)
      : images_(images),
        mask_(mask),
        depth_(layout.depth),
        sampling_(sampling),
        reach_(sampling.reach),
        padder_(images, depth_, reach_, layout.border) {}

  /// Calls `body(slice, area, pixels)` for each tile in the `share`-th of `shares` parts of a box of this volume.
  template <typename Body>
  void read_share(Index volume, Box box, Index share, Index shares, Job& job, const Body& body) {
    if (box.empty()) return;
    const Bands bands(box.area, sampling_, sizeof(Pixel));
    const Index per_slice = bands.count();
    const Index total = per_slice * box.depth;
    for (Index band = total * share / shares, end = total * (share + 1) / shares; band < end; ++band) {
      if (band % 16 == 15) job.checkpoint();
      const Index slice = volume * depth_ + box.z + band / per_slice;
      read(slice, bands[band % per_slice],
           [&](Rectangle area, const kernels::Pixels<Pixel>& pixels) { body(slice, area, pixels); });
    }
  }

  /// Calls `body(area, pixels)` for each tile.
  template <typename Body>
  void read(Index image, Rectangle band, const Body& body) {
    const auto emit = [&](Rectangle area, bool in_place) {
      if (area.empty()) return;
      const Pixel* source = images_.row(image, area.y) + area.x * images_.pixel_stride;
      const Padded<Pixel> tile =
          in_place ? Padded<Pixel>{{source, area.height, area.width, images_.row_stride}, images_.image_stride}
                   : padder_.pad(image, area);
      if (!in_place) check(tile, corner_in(mask_, image, area));
      const Index lookahead = in_place ? reach_.dy + 4 : area.width == band.width ? area.height : 0;
      body(area, kernels::Pixels<Pixel>{tile.rows.data, tile.rows.stride, area.height, area.width, source,
                                        images_.row_stride, lookahead, tile.slice_stride});
      if (in_place) check(tile, corner_in(mask_, image, area));  // Afterwards, when the tile is in cache.
    };

    const bool has_slices_around = image % depth_ >= reach_.dz && image % depth_ < depth_ - reach_.dz;
    const Index margin = round_up(reach_.dx, kernels::max_lanes);
    Rectangle inside =
        intersect(band, {reach_.dy, margin, images_.height - 2 * Index{reach_.dy}, images_.width - reach_.dx - margin});
    inside.width -= inside.width % kernels::max_lanes;
    if (inside.empty() || !has_slices_around || images_.pixel_stride != 1 ||
        inside.width * Index{sizeof(Pixel)} < min_bytes_in_place) {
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
  void check([[maybe_unused]] const Padded<Pixel>& tile, [[maybe_unused]] const std::uint8_t* mask) const {
    if constexpr (std::is_floating_point_v<Pixel>) {
      const bool interpolates = sampling_.arithmetic == kernels::Arithmetic::fixed_point;
      if (!interpolates && sampling_.arithmetic != kernels::Arithmetic::whole_pixels) return;
      const MatrixView<const Pixel>& rows = tile.rows;
      bool is_bad = false;
      for (Index dz = -reach_.dz; dz <= reach_.dz; ++dz) {
        const kernels::Rows<Pixel> read{rows.row(-reach_.dy) - reach_.dx + dz * tile.slice_stride, rows.stride,
                                        rows.cols + 2 * Index{reach_.dx}, nullptr, rows.rows + 2 * Index{reach_.dy}};
        is_bad = is_bad || real_kernels<Pixel>().contains_nan(read, interpolates);
      }
      if (is_bad && mask != nullptr) {
        is_bad = false;
        for (Index y = 0; y < rows.rows; ++y) {
          for (Index x = 0; x < rows.cols; ++x) {
            const Pixel value = rows.row(y)[x];
            is_bad |= mask[y * mask_.row_stride + x] != 0 && (interpolates ? !std::isfinite(value) : std::isnan(value));
          }
        }
      }
      require(!is_bad, interpolates ? "an image contains NaN or infinity, which cannot be interpolated"
                                    : "an image contains NaN, which is neither above nor below its neighbours");
    }
  }

  ImageBatch<const Pixel> images_;
  ImageBatch<const std::uint8_t> mask_;
  Index depth_;
  const Sampling& sampling_;
  Reach reach_;
  Padder<Pixel> padder_;
};

}  // namespace lbpcore
