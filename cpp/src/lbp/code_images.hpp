/// Codes a batch of images on several threads.
#pragma once

#include "lbp/bands.hpp"
#include "lbp/tile_coder.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

template <typename Pixel, typename Out>
void code_images(ImageBatch<const Pixel> images, const Sampling& sampling, ImageBatch<Out> out,
                 const LbpOptions& options) {
  require(images.count >= 0 && images.height >= 0 && images.width >= 0, "images has a negative size");
  const Rectangle coded = coded_area({images.height, images.width}, sampling.reach, options.border);
  require(out.count == images.count && out.height == coded.height && out.width == coded.width && out.pixel_stride == 1,
          "the output must be ", images.count, " images of ", coded.height, "x", coded.width,
          " with contiguous rows, not ", out.count, " of ", out.height, "x", out.width);
  Job job(options.execution, images.count * coded.height * coded.width);
  if (images.count == 0 || coded.empty()) return;

  const Bands bands(coded, sampling, sizeof(Pixel));
  const Index per_image = bands.count();
  const Index total = images.count * per_image;
  // Long tasks keep two threads from faulting in the same large page of the output.
  const Index cost = bands.pixels_each() * coding_cost<Pixel>(sampling);
  const Index step =
      std::clamp(divide_up(total, 4 * Index{job.threads()}), divide_up(1 << 18, cost), divide_up(1 << 28, cost));
  job.for_each(divide_up(total, step), [&](Index task, int /*worker*/) {
    BandReader<Pixel> reader(images, sampling, options.border);
    TileCoder<Pixel> coder(sampling);
    Index done = 0;
    for (Index index = task * step; index < std::min(total, (task + 1) * step); ++index) {
      const Index image = index / per_image;
      reader.read(image, bands[index % per_image], [&](Rectangle area, const kernels::Pixels<Pixel>& pixels) {
        coder.write(area, pixels, kernels::number_of<Out>, out.row(image, area.y - coded.y) + (area.x - coded.x),
                    out.row_stride);
        done += area.height * area.width;
      });
    }
    job.advance(done);
  });
  job.report();
}

}  // namespace lbpcore
