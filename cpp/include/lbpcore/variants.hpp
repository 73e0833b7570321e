/// Variants of Local Binary Patterns that also describe contrast. Each takes any pattern's neighbours and mapping.
#pragma once

#include <optional>
#include <vector>

#include "lbpcore/lbp.hpp"

namespace lbpcore {

/// A default threshold or edge is in grey levels: 1 for uint8_t, and else 1/255 of each image's range. That range, and
/// each mean below, is of the pixels that get a code and lie within any mask.
struct Variant {
  enum class Kind : std::uint8_t {
    lbp,  ///< One plane of codes.
    /// Local ternary patterns (Tan and Triggs, 2010). The planes are the neighbours of at least the centre plus the
    /// threshold, and those of at most the centre less it.
    ltp,
    /// Completed LBP (Guo, Zhang and Zhang, 2010). The planes are the usual code; the differences whose magnitude is
    /// at least the image's mean one; and 1 where the centre is at least the image's mean.
    clbp,
    /// LBP with local variance (Ojala, Pietikäinen and Mäenpää, 2002). The planes are the usual code, and the number
    /// of edges that the neighbours' variance reaches.
    var,
    /// Median robust extended LBP (Liu, Lao, Fieguth, Guo, Wang and Pietikäinen, 2016), for images. The planes are the
    /// neighbours that reach their own mean; those that reach the point 2 pixels nearer the centre; and 1 where the
    /// centre is at least the image's mean. Each point is a median, of a square of 3 to 9 pixels that grows with its
    /// radius.
    mrelbp,
  };

  Kind kind = Kind::lbp;
  // NOLINTBEGIN(readability-redundant-member-init): without them, `Variant{kind}` would draw a warning.
  /// For `ltp`. It is 5 grey levels by default.
  std::optional<double> threshold = {};
  /// For `var`: up to 255 edges that do not fall, in one row or in a row for each pattern. By default they are the 15
  /// powers of two from 1/2, in grey levels squared.
  std::vector<std::vector<double>> variance_edges = {};
  // NOLINTEND(readability-redundant-member-init)

  int planes() const { return kind == Kind::lbp ? 1 : kind == Kind::ltp || kind == Kind::var ? 2 : 3; }

  /// The pattern's own, but for the medians of `mrelbp`.
  Reach reach(const Pattern& pattern) const;

  /// A histogram is one or two joint histograms, each of the next few planes. For each, this gives those planes'
  /// numbers of values, of which the last changes fastest.
  ///
  /// `ltp` has its planes apart. Three planes are joint if a code has at most 66 values, as under `rotation_uniform`.
  /// More would give far too many bins, so then the first stands apart, as in the paper's CLBP_S_M/C.
  std::vector<std::vector<Index>> histogram_parts(const Pattern& pattern) const;
};

ImageSize coded_size(ImageSize image, const Pattern& pattern, const Variant& variant, Border border);

/// As `lbp`, with all the images' first planes, then all their second ones, and so on.
template <typename Pixel, typename Code>
void variant_codes(ImageBatch<const Pixel> images, const Pattern& pattern, const Variant& variant,
                   ImageBatch<Code> codes, const LbpOptions& options = {});

/// The variance of each pixel's neighbours. It is computed in float, unless the pixels are double.
template <typename Pixel>
void local_variance(ImageBatch<const Pixel> images, const Pattern& pattern, ImageBatch<double> variances,
                    const LbpOptions& options = {});

}  // namespace lbpcore
