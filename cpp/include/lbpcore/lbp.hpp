/// Local Binary Pattern codes.
#pragma once

#include <cstdint>

#include "lbpcore/execution.hpp"
#include "lbpcore/pattern.hpp"
#include "lbpcore/views.hpp"

namespace lbpcore {

/// What lies outside an image.
enum class Border : std::uint8_t {
  edge,     ///< The nearest pixel.
  reflect,  ///< The mirror image, without repeating the edge.
  zero,     ///< Zeros.
  valid,    ///< Nothing: only pixels with `Pattern::reach()` pixels on each side are coded.
};

struct LbpOptions {
  Border border = Border::edge;
  Execution execution;
  /// Under a pattern for volumes, the images are slices, and so many in a row make one volume. 0 means all of them.
  Index depth = 0;
};

struct ImageSize {
  Index height = 0;
  Index width = 0;
};

/// The size of an image's codes: its own, but for `Border::valid`.
ImageSize coded_size(ImageSize image, const Pattern& pattern, Border border);

/// How many of `count` images get codes: all, but for slices under `Border::valid`.
Index coded_count(Index count, const Pattern& pattern, const LbpOptions& options);

/// Codes each pixel: a bit is 1 where its neighbour >= the centre. The result is the same on every CPU.
///
/// `Pixel` is uint8_t, uint16_t, float or double; NaN is an error, and so is infinity where neighbours are
/// interpolated. `Code` is the unsigned integer of `pattern.code_bytes()` bytes. `codes` has `coded_count()` images of
/// `coded_size()`, and does not overlap `images`.
template <typename Pixel, typename Code>
void lbp(ImageBatch<const Pixel> images, const Pattern& pattern, ImageBatch<Code> codes,
         const LbpOptions& options = {});

}  // namespace lbpcore
