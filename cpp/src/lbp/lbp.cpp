#include "lbpcore/lbp.hpp"

#include "lbp/code_images.hpp"

namespace lbpcore {

ImageSize coded_size(ImageSize image, const Pattern& pattern, Border border) {
  const Rectangle area = coded_area(image, pattern.reach(), border);
  return {area.height, area.width};
}

Index coded_count(Index count, const Pattern& pattern, const LbpOptions& options) {
  const Index depth = depth_of(count, pattern, options);
  return count / depth * coded_depth(depth, pattern.reach(), options.border);
}

template <typename Pixel, typename Code>
void lbp(ImageBatch<const Pixel> images, const Pattern& pattern, ImageBatch<Code> codes, const LbpOptions& options) {
  check_code_bytes(pattern, sizeof(Code));
  code_images(images, depth_of(images.count, pattern, options), sampling_of(pattern), codes, options);
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                          \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint8_t>, const LbpOptions&);  \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint16_t>, const LbpOptions&); \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint32_t>, const LbpOptions&); \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint64_t>, const LbpOptions&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
