/// Histograms of Local Binary Patterns. Codes are counted as they are computed, and never stored as an image.
#pragma once

#include <cstdint>
#include <vector>

#include "lbpcore/containers.hpp"
#include "lbpcore/lbp.hpp"

namespace lbpcore {

/// A rectangle in the input image's coordinates, whatever the border.
struct Region {
  Index x = 0;
  Index y = 0;
  Index width = 0;
  Index height = 0;
};

/// Cells that hold each pixel once, row by row. Row i begins at floor(i * height / rows), and columns likewise.
std::vector<Region> grid_regions(ImageSize image, Index rows, Index columns);

/// Cells of one size, `step` apart from the top left, as far as they fit whole. They overlap if `step` is smaller.
std::vector<Region> sliding_regions(ImageSize image, ImageSize cell, ImageSize step);

/// What each pattern's histogram of each region is scaled to. One that counted nothing stays 0.
enum class Normalization : std::uint8_t {
  none,  ///< Counts.
  l1,    ///< A sum of 1.
  l2,    ///< A norm of 1.
  sqrt,  ///< The square root of `l1`.
};

struct HistogramOptions : LbpOptions {
  Normalization normalization = Normalization::l1;
  /// If it has data, only pixels where it is not 0 are counted. It has the images' size, and holds one mask for
  /// all of them or one for each.
  ImageBatch<const std::uint8_t> mask;
};

constexpr Index max_histogram_bins = 65536;

/// A row for each region of each image, with the patterns' histograms side by side.
///
/// Regions may overlap. One that crosses the image's edge is cut to it.
template <typename Pixel>
Matrix<float> lbp_histograms(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns,
                             const std::vector<Region>& regions, const HistogramOptions& options = {});

}  // namespace lbpcore
