/// Codes a batch of images on several threads.
#pragma once

#include "lbp/bands.hpp"
#include "lbp/tile_coder.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

template <typename Out>
void check_output(ImageBatch<Out> out, const Layout& layout, Index planes = 1) {
  const Rectangle& coded = layout.coded.area;
  const Index count = planes * layout.volumes * layout.coded.depth;
  require(out.count == count && out.height == coded.height && out.width == coded.width && out.pixel_stride == 1,
          "the output must be ", count, " images of ", coded.height, "x", coded.width, " with contiguous rows, not ",
          out.count, " of ", out.height, "x", out.width);
}

/// A tile, and where its results belong.
template <typename Pixel>
struct PlacedTile {
  Index volume;
  Index slice;  ///< Among all the images.
  Rectangle area;
  const kernels::Pixels<Pixel>& pixels;
  Index out_slice;  ///< Among those that get codes.
  Index out_y;
  Index out_x;

  template <typename Out>
  Out* corner_in(ImageBatch<Out> out, Index first_slice = 0) const {
    return out.row(first_slice + out_slice, out_y) + out_x;
  }
};

/// Each task makes a coder with `make_coder()`, and calls `body(coder, tile)` for each of its tiles.
template <typename Pixel, typename MakeCoder, typename Body>
void for_each_tile(ImageBatch<const Pixel> images, const Layout& layout, const Sampling& sampling,
                   ImageBatch<const std::uint8_t> mask, const Execution& execution, const MakeCoder& make_coder,
                   const Body& body) {
  const Rectangle coded = layout.coded.area;
  Job job(execution, layout.volumes * layout.coded.pixels());
  if (layout.volumes == 0 || coded.empty()) return;

  const Bands bands(coded, sampling, sizeof(Pixel));
  const Index per_image = bands.count();
  const Index total = layout.volumes * layout.coded.depth * per_image;
  // Long tasks keep two threads from faulting in the same large page of the output.
  const Index cost = bands.pixels_each() * coding_cost<Pixel>(sampling);
  const Index step =
      std::clamp(divide_up(total, 4 * Index{job.threads()}), divide_up(1 << 18, cost), divide_up(1 << 28, cost));
  job.for_each(divide_up(total, step), [&](Index task, int /*worker*/) {
    BandReader<Pixel> reader(images, layout, sampling, mask);
    auto coder = make_coder();
    Index done = 0;
    for (Index index = task * step; index < std::min(total, (task + 1) * step); ++index) {
      const Index out_slice = index / per_image;
      const Index volume = out_slice / layout.coded.depth;
      const Index slice = volume * layout.depth + layout.coded.z + out_slice % layout.coded.depth;
      reader.read(slice, bands[index % per_image], [&](Rectangle area, const kernels::Pixels<Pixel>& pixels) {
        body(coder, PlacedTile<Pixel>{volume, slice, area, pixels, out_slice, area.y - coded.y, area.x - coded.x});
        done += area.height * area.width;
      });
    }
    job.advance(done);
  });
  job.report();
}

template <typename Pixel, typename Out>
void code_images(ImageBatch<const Pixel> images, Index depth, const Sampling& sampling, ImageBatch<Out> out,
                 const LbpOptions& options) {
  const Layout layout = layout_of(images, depth, sampling.reach, options.border);
  check_output(out, layout);
  for_each_tile(
      images, layout, sampling, {}, options.execution, [&] { return TileCoder<Pixel>(sampling); },
      [&](TileCoder<Pixel>& coder, const PlacedTile<Pixel>& tile) {
        coder.write(tile.area, tile.pixels, kernels::number_of<Out>, tile.corner_in(out), out.row_stride);
      });
}

}  // namespace lbpcore
