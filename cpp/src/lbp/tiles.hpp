/// Shares the pixels of a batch among threads, as tiles whose neighbours can all be read.
#pragma once

#include <type_traits>

#include "lbp/padding.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

template <typename Pixel>
struct Tile {
  Index image;
  Index y;  ///< Of its top left corner among the codes.
  Index x;
  kernels::Pixels<Pixel> pixels;
};

/// Cuts a band of rows into tiles. The inside of a wide image is read in place; the rest is padded.
template <typename Pixel>
class BandReader {
 public:
  BandReader(ImageBatch<const Pixel> images, Offset reach, Border border)
      : images_(images), reach_(reach), crop_(border == Border::valid ? reach : Offset{}), padder_(reach, border) {}

  /// `band` is a rectangle of the codes.
  template <typename Body>
  void read(Index index, Rectangle band, const Body& body) {
    const MatrixView<const Pixel> image{images_.row(index, 0), images_.height, images_.width, images_.row_stride};
    const auto emit = [&](Rectangle area, bool in_place) {
      if (area.height == 0 || area.width == 0) return;
      const Pixel* source = image.row(area.y) + area.x;
      const MatrixView<const Pixel> rows =
          in_place ? MatrixView<const Pixel>{source, area.height, area.width, image.stride} : padder_.pad(image, area);
      const Index lookahead = in_place ? reach_.dy + 4 : area.width == band.width ? area.height : 0;
      body(Tile<Pixel>{index,
                       area.y - crop_.dy,
                       area.x - crop_.dx,
                       {rows.data, rows.stride, rows.rows, rows.cols, source, image.stride, lookahead}});
    };

    const Rectangle all{band.y + crop_.dy, band.x + crop_.dx, band.height, band.width};
    const Index top = std::max<Index>(all.y, reach_.dy);
    const Index bottom = std::min(all.y + all.height, image.rows - reach_.dy);
    const Index left = all.x >= reach_.dx ? all.x : round_up(reach_.dx, kernels::max_lanes);
    const Index right = std::min(all.x + all.width, image.cols - reach_.dx);
    const Rectangle inside{top, left, bottom - top, (right - left) / kernels::max_lanes * kernels::max_lanes};
    if (inside.height > 0 && inside.width * Index{sizeof(Pixel)} >= min_bytes_in_place) {
      emit({all.y, all.x, top - all.y, all.width}, false);
      emit(inside, true);
      emit({top, all.x, inside.height, left - all.x}, false);
      emit({top, left + inside.width, inside.height, all.x + all.width - left - inside.width}, false);
      emit({bottom, all.x, all.y + all.height - bottom, all.width}, false);
    } else {
      emit(all, false);
    }

    if constexpr (std::is_floating_point_v<Pixel>) {  // Afterwards, when the band is in cache.
      const kernels::Rows<Pixel> rows{image.row(band.y) + band.x, image.stride, band.width + 2 * Index{crop_.dx},
                                      nullptr, band.height + 2 * Index{crop_.dy}};
      require(!real_kernels<Pixel>().contains_nan(rows),
              "an image contains NaN, which is neither above nor below its neighbours");
    }
  }

 private:
  static constexpr Index min_bytes_in_place = 1024;

  ImageBatch<const Pixel> images_;
  Offset reach_;
  Offset crop_;
  Padder<Pixel> padder_;
};

/// Calls `body(tile)` for tiles that cover `coded` in every image. `cost` is the work for each pixel, where a
/// 3x3 code of bytes is 1.
template <typename Pixel, typename Body>
void for_each_tile(ImageBatch<const Pixel> images, ImageSize coded, Offset reach, Index cost, const LbpOptions& options,
                   const Body& body) {
  constexpr Index band_pixels = (Index{1} << 17) / sizeof(Pixel);
  Job job(options.execution, images.count * coded.height * coded.width);
  if (images.count == 0 || coded.height == 0 || coded.width == 0) return;

  // A band is several times its border, so that copying the border stays cheap.
  const Index width = std::min<Index>(coded.width, 1 << 14);
  const Index height =
      std::min(coded.height, round_up(std::max(band_pixels / round_up(width, 64), 8 * Index{reach.dy}), 4));
  const Index across = divide_up(coded.width, width);
  const Index per_image = across * divide_up(coded.height, height);
  const Index bands = images.count * per_image;

  // Long tasks keep two threads from faulting in the same large page of the output.
  const Index band_cost = height * round_up(width, 64) * cost;
  const Index step = std::clamp(divide_up(bands, 4 * Index{job.threads()}), divide_up(1 << 18, band_cost),
                                divide_up(1 << 26, band_cost));
  job.for_each(divide_up(bands, step), [&](Index task, int /*worker*/) {
    BandReader<Pixel> reader(images, reach, options.border);
    Index pixels = 0;
    for (Index index = task * step; index < std::min(bands, (task + 1) * step); ++index) {
      const Index y = index % per_image / across * height;
      const Index x = index % across * width;
      const Rectangle band{y, x, std::min(height, coded.height - y), std::min(width, coded.width - x)};
      reader.read(index / per_image, band, body);
      pixels += band.height * band.width;
    }
    job.advance(pixels);
  });
  job.report();
}

}  // namespace lbpcore
