#include "lbpcore/lbp.hpp"

#include "lbp/tiles.hpp"

namespace lbpcore {

ImageSize coded_size(ImageSize image, const Pattern& pattern, Border border) {
  if (border != Border::valid) return image;
  const ImageSize window{2 * Index{pattern.reach().dy} + 1, 2 * Index{pattern.reach().dx} + 1};
  require(image.height >= window.height && image.width >= window.width, "border=\"valid\" needs images of at least ",
          window.height, "x", window.width, " pixels, not ", image.height, "x", image.width);
  return {image.height - window.height + 1, image.width - window.width + 1};
}

template <typename Pixel, typename Code>
void lbp(ImageBatch<const Pixel> images, const Pattern& pattern, ImageBatch<Code> codes, const LbpOptions& options) {
  require(images.count >= 0 && images.height >= 0 && images.width >= 0, "images has a negative size");
  const ImageSize size = coded_size({images.height, images.width}, pattern, options.border);
  require(codes.count == images.count && codes.height == size.height && codes.width == size.width, "codes must be ",
          images.count, " images of ", size.height, "x", size.width, ", not ", codes.count, " of ", codes.height, "x",
          codes.width);
  require(pattern.code_bytes() == sizeof(Code), "a pattern of ", pattern.bits(), " bits has codes of ",
          pattern.code_bytes(), " bytes, not ", sizeof(Code));

  const Index cost = Index{sizeof(Pixel)} * pattern.code_bytes();
  const auto code_tile = pixel_kernels<Pixel>().code_tile;
  for_each_tile(images, size, pattern.reach(), cost, options, [&](const Tile<Pixel>& tile) {
    code_tile({tile.pixels, pattern.offsets().data(), pattern.bits(), pattern.reach(),
               codes.row(tile.image, tile.y) + tile.x, codes.row_stride});
  });
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                          \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint8_t>, const LbpOptions&);  \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint16_t>, const LbpOptions&); \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint32_t>, const LbpOptions&); \
  template void lbp(ImageBatch<const Pixel>, const Pattern&, ImageBatch<std::uint64_t>, const LbpOptions&);
LBPCORE_INSTANTIATE(std::uint8_t)
LBPCORE_INSTANTIATE(std::uint16_t)
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
