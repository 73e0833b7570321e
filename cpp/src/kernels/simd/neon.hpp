/// The integer vocabulary of simd.hpp for 64-bit NEON.
#pragma once

#include <arm_neon.h>

namespace lbpcore::kernels::LBPCORE_LEVEL {

constexpr Index vector_bytes = 16;
constexpr int vector_registers = 32;
using Bytes = uint8x16_t;
using Words = int32x4_t;

LBPCORE_INLINE Words load_words(const std::int32_t* from) { return vld1q_s32(from); }
LBPCORE_INLINE void store_words(std::int32_t* to, Words words) { vst1q_s32(to, words); }
LBPCORE_INLINE Words repeat_word(std::int32_t value) { return vdupq_n_s32(value); }
LBPCORE_INLINE Words add_words(Words a, Words b) { return vaddq_s32(a, b); }
LBPCORE_INLINE Words subtract_words(Words a, Words b) { return vsubq_s32(a, b); }
LBPCORE_INLINE float32x4_t words_as_floats(Words words) { return vcvtq_f32_s32(words); }
LBPCORE_INLINE Words add_pair_products(Words a, Words b, Words sums) {
  const int16x8_t x = vreinterpretq_s16_s32(a);
  const int16x8_t y = vreinterpretq_s16_s32(b);
  return add_words(sums, vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

LBPCORE_INLINE uint32x4_t at_least_4(const std::int32_t* a, const std::int32_t* b) {
  return vcgeq_s32(vld1q_s32(a), vld1q_s32(b));
}
LBPCORE_INLINE uint32x4_t at_least_4(const float* a, const float* b) { return vcgeq_f32(vld1q_f32(a), vld1q_f32(b)); }
LBPCORE_INLINE uint32x4_t at_least_4(const double* a, const double* b) {
  const auto half = [&](int i) { return vreinterpretq_u32_u64(vcgeq_f64(vld1q_f64(a + i), vld1q_f64(b + i))); };
  return vuzp1q_u32(half(0), half(2));
}
LBPCORE_INLINE uint16x8_t at_least_8(const std::uint16_t* a, const std::uint16_t* b) {
  return vcgeq_u16(vld1q_u16(a), vld1q_u16(b));
}
template <typename Real>
LBPCORE_INLINE uint16x8_t at_least_8(const Real* a, const Real* b) {
  return vuzp1q_u16(vreinterpretq_u16_u32(at_least_4(a, b)), vreinterpretq_u16_u32(at_least_4(a + 4, b + 4)));
}
LBPCORE_INLINE Bytes load_bytes(const std::uint8_t* from) { return vld1q_u8(from); }
LBPCORE_INLINE Bytes at_least(Bytes a, Bytes b) { return vcgeq_u8(a, b); }
template <typename Pixel>
LBPCORE_INLINE Bytes at_least(const Pixel* a, const Pixel* b) {
  return vuzp1q_u8(vreinterpretq_u8_u16(at_least_8(a, b)), vreinterpretq_u8_u16(at_least_8(a + 8, b + 8)));
}

LBPCORE_INLINE Bytes add_bit(Bytes bytes, Bytes weight, Bytes where) { return vbslq_u8(weight, where, bytes); }
LBPCORE_INLINE Bytes repeat_byte(int value) { return vdupq_n_u8(static_cast<std::uint8_t>(value)); }
LBPCORE_INLINE void store_bytes(std::uint8_t* to, Bytes bytes) { vst1q_u8(to, bytes); }

LBPCORE_INLINE unsigned lanes_at_most(float32x4_t a, float32x4_t b) {
  constexpr std::uint32_t bits[] = {1, 2, 4, 8};
  return vaddvq_u32(vandq_u32(vcleq_f32(a, b), vld1q_u32(bits)));
}
LBPCORE_INLINE unsigned lanes_at_most(float64x2_t a, float64x2_t b) {
  constexpr std::uint64_t bits[] = {1, 2};
  return static_cast<unsigned>(vaddvq_u64(vandq_u64(vcleq_f64(a, b), vld1q_u64(bits))));
}

LBPCORE_INLINE float32x4_t bytes_as_floats(const std::int8_t* from) {
  const std::int32_t words[] = {from[0], from[1], from[2], from[3]};
  return vcvtq_f32_s32(load_words(words));
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
