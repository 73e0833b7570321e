/// From LBP codes back to an image, and to their ordering, with no training.
///
/// `Code` is the unsigned integer of `pattern.code_bytes()` bytes.
#pragma once

#include <cstdint>

#include "lbpcore/lbp.hpp"

namespace lbpcore {

/// The size of the image that gave codes of this size: their own, but for `Border::valid`.
ImageSize inverted_size(ImageSize codes, const Pattern& pattern, Border border);

/// Finds images whose codes are `codes`, under any pattern with `Mapping::raw`. `images` has `inverted_size()`.
///
/// For a square pattern, the result has exactly these codes if any image of 8 bits has. Otherwise it has most of their
/// bits. Brightness and contrast are guesses. Time and memory grow with pixels times bits; progress counts pixels.
template <typename Code>
void invert(ImageBatch<const Code> codes, const Pattern& pattern, ImageBatch<std::uint8_t> images,
            const LbpOptions& options = {});

/// The last step of `invert`, for guesses of your own in `images`: it moves their levels until their codes agree.
template <typename Code>
void impose_codes(ImageBatch<const Code> codes, const Pattern& pattern, ImageBatch<std::uint8_t> images,
                  const LbpOptions& options = {});

/// The ordering of the square pattern that made all of `codes`, whose type gives the radius.
///
/// No two pixels are each below the other, and only the true ordering respects that everywhere. It throws
/// `std::invalid_argument` if no ordering does, as in a damaged glyph, or if several do, as in a flat one.
template <typename Code>
Pattern recover_pattern(ImageBatch<const Code> codes, const Execution& execution = {});

}  // namespace lbpcore
