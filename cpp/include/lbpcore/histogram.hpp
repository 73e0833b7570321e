/// Histograms of Local Binary Patterns. Codes are counted as they are computed, and never stored as an image.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "lbpcore/containers.hpp"
#include "lbpcore/variants.hpp"

namespace lbpcore {

/// A rectangle in the input image's coordinates, whatever the border.
struct Region {
  Index x = 0;
  Index y = 0;
  Index width = 0;
  Index height = 0;
  Index z = 0;  ///< With `depth`, the slices that it takes of a volume.
  Index depth = 1;
};

/// Cells that hold each pixel once, row by row. Row i begins at floor(i * height / rows), and columns likewise.
std::vector<Region> grid_regions(ImageSize image, Index rows, Index columns);

/// The same in a volume of `depth` slices, layer by layer.
std::vector<Region> grid_regions(Index depth, ImageSize slice, Index layers, Index rows, Index columns);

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
  /// all of them, one for each, or one volume for all volumes. Pixels outside it may be NaN, which sets no bit.
  ImageBatch<const std::uint8_t> mask;
  Variant variant = {};
};

constexpr Index max_histogram_bins = 65536;

/// The length of one pattern's histogram. More than `max_histogram_bins` is an error.
Index histogram_bins(const Pattern& pattern, const Variant& variant = {});

/// A row for each region of each image or volume, with the patterns' histograms side by side.
///
/// Regions may overlap. One that crosses the image's edge is cut to it.
template <typename Pixel>
Matrix<float> lbp_histograms(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns,
                             const std::vector<Region>& regions, const HistogramOptions& options = {});

/// The number of each pixel's region, shaped as a mask is.
using LabelBatch = std::variant<ImageBatch<const std::uint8_t>, ImageBatch<const std::uint16_t>,
                                ImageBatch<const std::int32_t>, ImageBatch<const std::int64_t>>;

/// A row for each label from 0 to `count` - 1 of each image or volume, in one pass. Any other label is an error.
template <typename Pixel>
Matrix<float> label_histograms(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns,
                               const LabelBatch& labels, Index count, const HistogramOptions& options = {});

/// A row for each pixel that gets a code: the histograms of the window around it, as far as that has codes.
///
/// The window's sides are odd, and its size does not affect the time. The patterns are for images, and under
/// `Border::valid` they have one reach.
template <typename Pixel>
Matrix<float> lbp_windows(ImageBatch<const Pixel> images, const std::vector<Pattern>& patterns, ImageSize window,
                          const HistogramOptions& options = {});

}  // namespace lbpcore
