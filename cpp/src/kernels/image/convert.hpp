/// Copies between number types and layouts, in loops that the compiler vectorises.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename Out, typename Via = Out, typename In>
void cast_rows(const Rows<In> rows, void* out, Index stride) {
  for (Index y = 0; y < rows.count; ++y) {
    const In* from = rows.data + y * rows.stride;
    Out* __restrict to = static_cast<Out*>(out) + y * stride;
    for (Index x = 0; x < rows.length; ++x) to[x] = static_cast<Out>(static_cast<Via>(from[x]));
  }
}

/// Each pixel with the next, as signed 16-bit integers. Shifting them all by one constant changes no comparison.
template <typename Pixel>
void pair_rows(const Rows<Pixel> rows, void* out, Index stride) {
  constexpr std::uint32_t signs = 0x80008000;
  for (Index y = 0; y < rows.count; ++y) {
    const Pixel* from = rows.data + y * rows.stride;
    std::uint32_t* __restrict to = static_cast<std::uint32_t*>(out) + y * stride;
    const Index last = rows.length - 1;
    for (Index x = 0; x < last; ++x) to[x] = (from[x] | std::uint32_t{from[x + 1]} << 16) ^ signs;
    to[last] = from[last] ^ signs;
  }
}

template <typename Pixel>
void widen(const Rows<Pixel>& rows, Number type, void* out, Index stride) {
  if constexpr (std::is_integral_v<Pixel>) {
    if (type == Number::pairs) return pair_rows(rows, out, stride);
    if (type == Number::f32) return cast_rows<float>(rows, out, stride);
  }
  cast_rows<double>(rows, out, stride);
}

template <typename Code>
void convert(const Rows<Code>& rows, Number type, void* out, Index stride) {
  if (type == Number::u8) return cast_rows<std::uint8_t>(rows, out, stride);
  if (type == Number::u16) return cast_rows<std::uint16_t>(rows, out, stride);
  if (type == Number::u32) return cast_rows<std::uint32_t>(rows, out, stride);
  if (type == Number::u64) return cast_rows<std::uint64_t>(rows, out, stride);
  cast_rows<double, std::int32_t>(rows, out, stride);
}

template <typename Pixel>
void gather(const Pixel* from, Index step, Index count, Pixel* __restrict to) {
  const auto copy = [&](Index known_step) LBPCORE_INLINE_LAMBDA {
    for (Index x = 0; x < count; ++x) to[x] = from[x * known_step];
  };
  if (step == 3) return copy(3);  // Colour, with constants that the compiler can make shuffles of.
  if (step == 4) return copy(4);
  copy(step);
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
