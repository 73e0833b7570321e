/// All that is settled before a batch is coded under one pattern and variant, with what that needs of each image.
#pragma once

#include <vector>

#include "lbp/bands.hpp"
#include "lbpcore/variants.hpp"

namespace lbpcore {

/// What a variant measures of one image or volume before it codes it, in the pixels' own units.
struct Levels {
  double grey_level = 1;
  double mean = 0;
  double mean_magnitude = 0;  ///< For integers it is in the kernels' units instead, so that it is rounded once.
};

struct Coding {
  Sampling ring;
  Sampling reading;  ///< The same, with the reach of all that is read.
  Layout layout;
  Index labels = 0;  ///< Of one plane of codes.
  Index bins = 0;
  ImageBatch<const std::uint8_t> mask = {};
  Variant variant = {};
  std::vector<std::vector<Index>> part_shapes;  ///< As `Variant::histogram_parts` gives them, but for plain codes.
  std::vector<Levels> levels;
  // For MRELBP.
  Sampling inner = {};
  int ring_median = 0;
  int inner_median = 0;

  Index parts() const { return std::max<Index>(1, part_shapes.size()); }
};

/// The side of the median that MRELBP takes at the centre.
constexpr int centre_median = 3;

/// It stops counting above `max_histogram_bins`.
Index bins_of(const Pattern& pattern, const Variant& variant);

Coding plain_coding(const Sampling& sampling, const Layout& layout, Index bins);

/// It reads all the images if the variant needs their levels.
template <typename Pixel>
Coding coding_of(ImageBatch<const Pixel> images, const Pattern& pattern, const Variant& variant,
                 const LbpOptions& options, ImageBatch<const std::uint8_t> mask, Job& job);

}  // namespace lbpcore
