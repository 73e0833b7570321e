#include "lbpcore/compat.hpp"

#include <cmath>

#include "histogram/counting.hpp"
#include "lbp/code_images.hpp"

namespace lbpcore::compat {
namespace {

kernels::Sample sample_around(double dy, double dx) {
  return {static_cast<int>(std::floor(dy)),
          static_cast<int>(std::floor(dx)),
          static_cast<int>(std::ceil(dy)),
          static_cast<int>(std::ceil(dx)),
          {},
          dy,
          dx};
}

Sampling skimage_sampling(int points, double radius, SkimageMethod method) {
  using kernels::Labelling;
  require(points >= 1 && points <= Pattern::max_bits, "P=", points, " must be from 1 to ", Pattern::max_bits);
  require(std::abs(radius) <= Pattern::max_reach, "R=", radius, " must be at most ", Pattern::max_reach);
  constexpr Labelling by_method[] = {Labelling::raw, Labelling::least_rotation, Labelling::rotation_uniform,
                                     Labelling::uniform, Labelling::variance};
  Sampling sampling{kernels::Arithmetic::skimage, {}, {}, by_method[static_cast<int>(method)]};
  // scikit-image builds its codes in signed 32-bit integers, which overflow from 32 points.
  if (points >= 32 && method == SkimageMethod::raw) sampling.labelling = Labelling::wrapped;
  if (points >= 32 && method == SkimageMethod::ror) sampling.labelling = Labelling::wrapped_rotation;
  const auto five_decimals = [](double value) { return std::nearbyint(value * 1e5) / 1e5; };
  for (int i = 0; i < points; ++i) {
    const double angle = 2 * pi * i / points;
    sampling.samples.push_back(
        sample_around(five_decimals(-radius * std::sin(angle)), five_decimals(radius * std::cos(angle))));
    include(sampling.reach, sampling.samples.back());
  }
  return sampling;
}

Sampling opencv_sampling(int radius, int neighbors) {
  require(neighbors >= 1 && neighbors <= 16, "neighbors=", neighbors, " must be from 1 to 16");
  require(radius >= 1 && radius <= Pattern::max_reach, "radius=", radius, " must be from 1 to ", Pattern::max_reach);
  Sampling sampling{kernels::Arithmetic::opencv, {}, {radius, radius}, kernels::Labelling::raw};
  for (int i = 0; i < neighbors; ++i) {
    const double angle = 2 * pi * i / neighbors;
    const auto dy = static_cast<float>(-radius * std::sin(angle));
    const auto dx = static_cast<float>(radius * std::cos(angle));
    kernels::Sample& sample = sampling.samples.emplace_back(sample_around(dy, dx));
    const float down = dy - static_cast<float>(sample.top);
    const float across = dx - static_cast<float>(sample.left);
    for (int corner = 0; corner < 4; ++corner) {
      sample.weights[corner] = (corner / 2 == 0 ? 1 - down : down) * (corner % 2 == 0 ? 1 - across : across);
    }
  }
  return sampling;
}

}  // namespace

template <typename Pixel>
void skimage_lbp(ImageBatch<const Pixel> images, int points, double radius, SkimageMethod method,
                 ImageBatch<double> out, const Execution& execution) {
  code_images(images, 1, skimage_sampling(points, radius, method), out, {Border::zero, execution});
}

template <typename Pixel>
Matrix<float> opencv_histograms(ImageBatch<const Pixel> images, const LbphOptions& options) {
  const Sampling sampling = opencv_sampling(options.radius, options.neighbors);
  require(options.grid_x >= 1 && options.grid_y >= 1, "grid_x=", options.grid_x, " and grid_y=", options.grid_y,
          " must be at least 1");
  // Cells have one size, and the pixels left over at the bottom and right are dropped.
  const ImageSize cell{(images.height - 2 * options.radius) / options.grid_y,
                       (images.width - 2 * options.radius) / options.grid_x};
  require(cell.height >= 1 && cell.width >= 1, "an image of ", images.height, "x", images.width,
          " pixels is too small for radius=", options.radius, ", grid_y=", options.grid_y,
          " and grid_x=", options.grid_x);
  std::vector<Region> regions =
      sliding_regions({cell.height * options.grid_y, cell.width * options.grid_x}, cell, cell);
  for (Region& region : regions)
    region = {region.x + options.radius, region.y + options.radius, region.width, region.height};

  Job job(options.execution, images.count);
  Matrix<float> histograms =
      allocate_histograms(images.count, regions.size(), Index{1} << options.neighbors, options.execution);
  const Coding coding = plain_coding(sampling, layout_of(images, 1, sampling.reach, Border::valid), histograms.cols);
  count_regions(images, coding, regions, Normalization::l1,
                {histograms.values.data(), histograms.rows, histograms.cols}, job);
  job.report();
  return histograms;
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                   \
  template void skimage_lbp(ImageBatch<const Pixel>, int, double, SkimageMethod, ImageBatch<double>, \
                            const Execution&);                                                       \
  template Matrix<float> opencv_histograms(ImageBatch<const Pixel>, const LbphOptions&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore::compat
