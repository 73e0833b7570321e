#include "lbpcore/variants.hpp"

#include "lbp/variant_coder.hpp"

namespace lbpcore {
namespace {

template <typename In, typename Out>
void write_plane(const In* plane, Rectangle area, Out* out, Index stride) {
  code_kernels<In>().convert({plane, area.width, area.width, nullptr, area.height}, kernels::number_of<Out>, out,
                             stride);
}

}  // namespace

ImageSize coded_size(ImageSize image, const Pattern& pattern, const Variant& variant, Border border) {
  const Rectangle area = coded_area(image, variant.reach(pattern), border);
  return {area.height, area.width};
}

template <typename Pixel, typename Code>
void variant_codes(ImageBatch<const Pixel> images, const Pattern& pattern, const Variant& variant,
                   ImageBatch<Code> codes, const LbpOptions& options) {
  if (variant.kind == Variant::Kind::lbp && !variant.threshold && variant.variance_edges.empty())
    return lbp(images, pattern, codes, options);
  check_code_bytes(pattern, sizeof(Code));
  Job measuring(options.execution, images.count);
  const Coding coding = coding_of(images, pattern, variant, options, {}, measuring);
  check_output(codes, coding.layout, variant.planes());
  const Index per_plane = codes.count / variant.planes();
  for_each_tile(images, coding, options.execution, [&](VariantCoder<Pixel>& coder, const PlacedTile<Pixel>& tile) {
    const TilePlanes planes = coder.planes(tile.volume, tile.area, tile.pixels);
    Index first = 0;
    const auto write = [&](const auto* plane) {
      if (plane == nullptr) return;
      write_plane(plane, tile.area, tile.corner_in(codes, first), codes.row_stride);
      first += per_plane;
    };
    with_code_type(pattern.bits(), [&](auto zero) {
      for (const void* plane : planes.codes) write(static_cast<const decltype(zero)*>(plane));
    });
    write(planes.levels);
  });
}

template <typename Pixel>
void local_variance(ImageBatch<const Pixel> images, const Pattern& pattern, ImageBatch<double> variances,
                    const LbpOptions& options) {
  Job measuring(options.execution, images.count);
  const Variant without_bins{Variant::Kind::var, {}, {std::vector<double>()}};
  const Coding coding = coding_of(images, pattern, without_bins, options, {}, measuring);
  check_output(variances, coding.layout);
  for_each_tile(images, coding, options.execution, [&](VariantCoder<Pixel>& coder, const PlacedTile<Pixel>& tile) {
    const auto* from = coder.variances(tile.area, tile.pixels);
    for (Index y = 0; y < tile.area.height; ++y, from += tile.area.width) {
      std::transform(from, from + tile.area.width, tile.corner_in(variances) + y * variances.row_stride,
                     [](double variance) { return variance / (kernel_unit<Pixel> * kernel_unit<Pixel>); });
    }
  });
}

#define LBPCORE_INSTANTIATE_FOR(Pixel, Code)                                                             \
  template void variant_codes(ImageBatch<const Pixel>, const Pattern&, const Variant&, ImageBatch<Code>, \
                              const LbpOptions&);
#define LBPCORE_INSTANTIATE(Pixel)              \
  LBPCORE_INSTANTIATE_FOR(Pixel, std::uint8_t)  \
  LBPCORE_INSTANTIATE_FOR(Pixel, std::uint16_t) \
  LBPCORE_INSTANTIATE_FOR(Pixel, std::uint32_t) \
  LBPCORE_INSTANTIATE_FOR(Pixel, std::uint64_t) \
  template void local_variance(ImageBatch<const Pixel>, const Pattern&, ImageBatch<double>, const LbpOptions&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
