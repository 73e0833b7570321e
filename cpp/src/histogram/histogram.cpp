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

void check_regions(const std::vector<Region>& regions, ImageSize image, Index depth) {
  require(!regions.empty(), "regions is empty");
  constexpr Index far = Index{1} << 60;
  for (const Region& region : regions) {
    const bool sane = std::min({region.width, region.height, region.depth}) >= 0 &&
                      std::max({region.x, region.y, region.z, region.width, region.height, region.depth}) < far;
    const bool empty = region.width == 0 || region.height == 0 || region.depth == 0;
    const bool outside = !sane || region.x >= image.width || region.y >= image.height || region.x + region.width <= 0 ||
                         region.y + region.height <= 0;
    require(sane && (!outside || empty), "region (x, y, width, height) = (", region.x, ", ", region.y, ", ",
            region.width, ", ", region.height, ") has no pixel in an image ", image.width, " wide and ", image.height,
            " high");
    require(empty || (region.z < depth && region.z + region.depth > 0), "a region of ", region.depth,
            " slices from slice ", region.z, " has none in a volume of ", depth);
  }
}

template <typename T, typename Pixel>
void check_fits(const char* name, ImageBatch<const T> batch, ImageBatch<const Pixel> images, Index depth) {
  require((batch.count == 1 || batch.count == depth || batch.count == images.count) && batch.height == images.height &&
              batch.width == images.width && batch.pixel_stride == 1,
          name, " must be 1 or ", images.count, " images of ", images.height, "x", images.width,
          " with contiguous rows, not ", batch.count, " of ", batch.height, "x", batch.width);
}

Index common_depth(Index count, const std::vector<Pattern>& patterns, const LbpOptions& options) {
  require(!patterns.empty(), "give at least one pattern");
  for (const Pattern& pattern : patterns) {
    require(pattern.is_for_volumes() == patterns[0].is_for_volumes(),
            "the patterns must all be for images, or all for volumes");
  }
  return depth_of(count, patterns[0], options);
}

/// The patterns' histograms side by side, in `rows` rows for each volume. `count(coding, out, job)` fills one's.
template <typename Pixel, typename Count>
Matrix<float> side_by_side(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns, Index rows,
                           const HistogramOptions& options, const Count& count) {
  const Index depth = common_depth(images.count, patterns, options);
  if (options.mask.data != nullptr) check_fits("mask", options.mask, images, depth);
  const auto& edges = options.variant.variance_edges;
  require(edges.size() <= 1 || edges.size() == patterns.size(), "there are ", edges.size(),
          " rows of variance_edges for ", patterns.size(), " patterns");
  const auto variant_for = [&](std::size_t place) {
    Variant variant = options.variant;
    if (edges.size() > 1) variant.variance_edges = {edges[place]};
    return variant;
  };
  Index bins = 0;
  for (std::size_t i = 0; i < patterns.size(); ++i) bins += histogram_bins(patterns[i], variant_for(i));

  Job job(options.execution, images.count / depth * static_cast<Index>(patterns.size()));
  Matrix<float> histograms = allocate_histograms(images.count / depth, rows, bins, options.execution);
  float* first_bin = histograms.values.data();
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    const Coding coding = coding_of(images, patterns[i], variant_for(i), options, options.mask, job);
    count(coding, MatrixView<float>{first_bin, histograms.rows, coding.bins, bins}, job);
    first_bin += coding.bins;
  }
  job.report();
  return histograms;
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

std::vector<Region> grid_regions(Index depth, ImageSize slice, Index layers, Index rows, Index columns) {
  require(layers >= 1, "a grid must have at least one layer, not ", layers);
  const std::vector<Region> layer = grid_regions(slice, rows, columns);
  std::vector<Region> regions = with_room(layers * rows, columns);
  for (Index index = 0; index < layers; ++index) {
    for (Region region : layer) {
      region.z = index * depth / layers;
      region.depth = (index + 1) * depth / layers - region.z;
      regions.push_back(region);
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

Index histogram_bins(const Pattern& pattern, const Variant& variant) {
  const Index bins = bins_of(pattern, variant);
  require(bins <= max_histogram_bins, "this pattern of ", pattern.bits(), " bits has more than the ",
          max_histogram_bins, " bins that a histogram may have; use ",
          pattern.is_for_volumes() ? "the count mapping"
                                   : "a circular pattern with the uniform or rotation_uniform mapping");
  return bins;
}

template <typename Pixel>
Matrix<float> lbp_histograms(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns,
                             const std::vector<Region>& regions, const HistogramOptions& options) {
  check_regions(regions, {images.height, images.width}, common_depth(images.count, patterns, options));
  return side_by_side(images, patterns, regions.size(), options,
                      [&](const Coding& coding, MatrixView<float> out, Job& job) {
                        count_regions(images, coding, regions, options.normalization, out, job);
                      });
}

template <typename Pixel>
Matrix<float> label_histograms(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns,
                               const LabelBatch& labels, Index count, const HistogramOptions& options) {
  require(count >= 1 && count <= max_regions, "there must be 1 to ", max_regions, " labels, not ", count);
  const Index depth = common_depth(images.count, patterns, options);
  std::visit([&](auto batch) { check_fits("labels", batch, images, depth); }, labels);
  return side_by_side(images, patterns, count, options, [&](const Coding& coding, MatrixView<float> out, Job& job) {
    count_labels(images, coding, labels, count, options.normalization, out, job);
  });
}

template <typename Pixel>
Matrix<float> lbp_windows(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns, ImageSize window,
                          const HistogramOptions& options) {
  require(window.height > 0 && window.width > 0 && window.height % 2 == 1 && window.width % 2 == 1, "a window of ",
          window.height, "x", window.width, " pixels has no centre; its sides must be odd");
  require(!patterns.empty() && !patterns[0].is_for_volumes(),
          "windows need at least one pattern, and take none for volumes");
  const auto size_for = [&](const Pattern& pattern) {
    return coded_size({images.height, images.width}, pattern, options.variant, options.border);
  };
  const ImageSize size = size_for(patterns[0]);
  for (const Pattern& pattern : patterns) {
    require(size_for(pattern).height == size.height && size_for(pattern).width == size.width,
            "without a border, the patterns must have one reach");
  }
  return side_by_side(images, patterns, size.height * size.width, options,
                      [&](const Coding& coding, MatrixView<float> out, Job& job) {
                        count_windows(images, coding, window, options.normalization, out, job);
                      });
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                                 \
  template Matrix<float> lbp_histograms(ImageBatch<const Pixel>, const std::vector<Pattern>&,                      \
                                        const std::vector<Region>&, const HistogramOptions&);                      \
  template Matrix<float> label_histograms(ImageBatch<const Pixel>, const std::vector<Pattern>&, const LabelBatch&, \
                                          Index, const HistogramOptions&);                                         \
  template Matrix<float> lbp_windows(ImageBatch<const Pixel>, const std::vector<Pattern>&, ImageSize,              \
                                     const HistogramOptions&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
