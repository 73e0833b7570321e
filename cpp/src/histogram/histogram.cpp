#include "lbpcore/histogram.hpp"

#include "histogram/counting.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {
namespace {

constexpr Index max_regions = Index{1} << 24;

std::vector<Region> with_room(Index rows, Index columns) {
  require(rows <= max_regions / columns, rows, "x", columns, " cells are more than the limit of ", max_regions);
  std::vector<Region> regions;
  regions.reserve(rows * columns);
  return regions;
}

void check_regions(const std::vector<Region>& regions, ImageSize image) {
  require(!regions.empty(), "regions is empty");
  constexpr Index far = Index{1} << 60;
  for (const Region& region : regions) {
    const bool sane =
        region.width >= 0 && region.height >= 0 && std::max({region.x, region.y, region.width, region.height}) < far;
    const bool outside = !sane || region.x >= image.width || region.y >= image.height || region.x + region.width <= 0 ||
                         region.y + region.height <= 0;
    require(sane && (!outside || region.width == 0 || region.height == 0), "region (x, y, width, height) = (", region.x,
            ", ", region.y, ", ", region.width, ", ", region.height, ") has no pixel in an image ", image.width,
            " wide and ", image.height, " high");
  }
}

}  // namespace

std::vector<Region> grid_regions(ImageSize image, Index rows, Index columns) {
  require(rows >= 1 && columns >= 1, "grid=(", rows, ", ", columns, ") must have at least one row and one column");
  std::vector<Region> regions = with_room(rows, columns);
  for (Index row = 0; row < rows; ++row) {
    const Index top = row * image.height / rows;
    const Index bottom = (row + 1) * image.height / rows;
    for (Index column = 0; column < columns; ++column) {
      const Index left = column * image.width / columns;
      regions.push_back({left, top, (column + 1) * image.width / columns - left, bottom - top});
    }
  }
  return regions;
}

std::vector<Region> sliding_regions(ImageSize image, ImageSize cell, ImageSize step) {
  require(cell.height >= 1 && cell.width >= 1 && cell.height <= image.height && cell.width <= image.width, "a cell of ",
          cell.height, "x", cell.width, " pixels does not fit an image of ", image.height, "x", image.width);
  require(step.height >= 1 && step.width >= 1, "step=(", step.height, ", ", step.width, ") must be at least 1");
  const Index rows = (image.height - cell.height) / step.height + 1;
  const Index columns = (image.width - cell.width) / step.width + 1;
  std::vector<Region> regions = with_room(rows, columns);
  for (Index index = 0; index < rows * columns; ++index) {
    regions.push_back({index % columns * step.width, index / columns * step.height, cell.width, cell.height});
  }
  return regions;
}

template <typename Pixel>
Matrix<float> lbp_histograms(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns,
                             const std::vector<Region>& regions, const HistogramOptions& options) {
  require(!patterns.empty(), "give at least one pattern");
  Index bins = 0;
  for (const Pattern& pattern : patterns) {
    require(pattern.max_code() < max_histogram_bins, "this pattern of ", pattern.bits(), " bits has more than the ",
            max_histogram_bins,
            " bins that a histogram may have; use a circular pattern with the uniform or rotation_uniform mapping");
    bins += static_cast<Index>(pattern.max_code()) + 1;
  }
  check_regions(regions, {images.height, images.width});
  const ImageBatch<const std::uint8_t>& mask = options.mask;
  require(mask.data == nullptr || ((mask.count == 1 || mask.count == images.count) && mask.height == images.height &&
                                   mask.width == images.width && mask.pixel_stride == 1),
          "mask must be 1 or ", images.count, " images of ", images.height, "x", images.width,
          " with contiguous rows, not ", mask.count, " of ", mask.height, "x", mask.width);

  Job job(options.execution, images.count * static_cast<Index>(patterns.size()));
  Matrix<float> histograms = allocate_histograms(images.count, regions.size(), bins, options.execution);
  float* first_bin = histograms.values.data();
  for (const Pattern& pattern : patterns) {
    const Index own_bins = static_cast<Index>(pattern.max_code()) + 1;
    count_regions(images, sampling_of(pattern), regions, options, {first_bin, histograms.rows, own_bins, bins}, job);
    first_bin += own_bins;
  }
  job.report();
  return histograms;
}

#define LBPCORE_INSTANTIATE(Pixel)                                                            \
  template Matrix<float> lbp_histograms(ImageBatch<const Pixel>, const std::vector<Pattern>&, \
                                        const std::vector<Region>&, const HistogramOptions&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
