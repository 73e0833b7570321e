#include "lbp/tile_coder.hpp"

#include <cmath>

#include "lbp/necklaces.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

using kernels::Arithmetic;
using kernels::Labelling;
using kernels::Number;

void* reserve_codes(Scratch<std::uint64_t>& scratch, int bits, Index count) {
  void* codes = nullptr;
  with_code_type(bits, [&](auto zero) { codes = scratch.reserve(divide_up(count * Index{sizeof(zero)}, 8)); });
  return codes;
}

void relabel(const Sampling& sampling, void* codes, Index count) {
  if (sampling.labelling == Labelling::raw) return;
  const std::uint64_t* ranks =
      sampling.labelling == Labelling::rotation_rank ? necklace_ranks(sampling.bits()) : nullptr;
  with_code_type(sampling.bits(), [&](auto zero) {
    using Code = decltype(zero);
    code_kernels<Code>().relabel(static_cast<Code*>(codes), count, sampling.bits(), sampling.labelling, ranks);
  });
}

template <typename Pixel>
kernels::SampleTile TileCoder<Pixel>::widen(Rectangle area, const kernels::Pixels<Pixel>& pixels) {
  Number type = kernels::number_of<Pixel>;
  if (sampling_.arithmetic == Arithmetic::skimage) {
    type = Number::f64;
  } else if (std::is_integral_v<Pixel>) {
    type = sampling_.arithmetic == Arithmetic::opencv ? Number::f32 : Number::pairs;
  }
  kernels::SampleTile tile{
      sampling_.arithmetic, type,   pixels.data, pixels.stride,      area.height, area.width, sampling_.samples.data(),
      sampling_.bits(),     area.y, nullptr,     pixels.slice_stride};
  if (type != kernels::number_of<Pixel>) {
    const Reach reach = sampling_.reach;
    const Index size = type == Number::f64 ? 8 : 4;
    const Index lead = round_up(reach.dx, 16);
    const Index rows = area.height + 2 * Index{reach.dy};
    const Index columns = area.width + 2 * Index{reach.dx};
    tile.stride = round_up(columns, 16);
    tile.slice_stride = rows * tile.stride;
    const Index words = (lead + (2 * Index{reach.dz} + 1) * tile.slice_stride + kernels::max_lanes) * size / 8;
    auto* top = reinterpret_cast<char*>(wide_.reserve(words)) + (lead + reach.dz * tile.slice_stride) * size;
    for (Index dz = -reach.dz; dz <= reach.dz; ++dz) {
      const Pixel* first = pixels.data + dz * pixels.slice_stride - reach.dy * pixels.stride - reach.dx;
      pixel_kernels<Pixel>().widen({first, pixels.stride, columns, nullptr, rows}, type,
                                   top + (dz * tile.slice_stride - reach.dx) * size, tile.stride);
    }
    tile.data = top + reach.dy * tile.stride * size;
  }
  if (sampling_.arithmetic == Arithmetic::skimage) {
    const Index stride = round_up(area.width, kernels::max_lanes);
    double* fractions = fractions_.reserve(sampling_.bits() * stride);
    if (area.x != fractions_for_.x || area.width != fractions_for_.width) {
      for (int bit = 0; bit < sampling_.bits(); ++bit) {
        const kernels::Sample sample = sampling_.samples[bit];
        for (Index x = 0; x < area.width; ++x) {
          const auto column = static_cast<double>(area.x + x);
          fractions[bit * stride + x] = (column + sample.dx) - (column + sample.left);
        }
      }
      fractions_for_ = area;
    }
    tile.column_fractions = fractions;
  }
  return tile;
}

template <typename Pixel>
void TileCoder<Pixel>::compare(Rectangle area, const kernels::Pixels<Pixel>& pixels, void* codes, Index stride) {
  if (sampling_.arithmetic == Arithmetic::whole_pixels) {
    const bool window = sampling_.reach.dy == 1 && sampling_.reach.dx == 1 && sampling_.reach.dz == 0;
    pixel_kernels<Pixel>().code_tile({pixels, sampling_.samples.data(), sampling_.bits(), window, codes, stride});
  } else {
    image_kernels().code_samples(widen(area, pixels), codes, stride);
  }
}

template <typename Pixel>
void* TileCoder<Pixel>::label(Rectangle area, const kernels::Pixels<Pixel>& pixels) {
  const Index count = area.height * area.width;
  void* codes = reserve_codes(codes_, sampling_.bits(), count);
  compare(area, pixels, codes, area.width);
  relabel(sampling_, codes, count);
  return codes;
}

template <typename Pixel>
void TileCoder<Pixel>::write(Rectangle area, const kernels::Pixels<Pixel>& pixels, Number type, void* out,
                             Index stride) {
  if (sampling_.labelling == Labelling::variance) {
    image_kernels().variance(widen(area, pixels), static_cast<double*>(out), stride);
    return;
  }
  with_code_type(sampling_.bits(), [&](auto zero) {
    using Code = decltype(zero);
    if (sampling_.labelling == Labelling::raw && type == kernels::number_of<Code>)
      return compare(area, pixels, out, stride);
    const auto* labels = static_cast<const Code*>(label(area, pixels));
    code_kernels<Code>().convert({labels, area.width, area.width, nullptr, area.height}, type, out, stride);
  });
}

#define LBPCORE_INSTANTIATE(Pixel) template class TileCoder<Pixel>;
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
