/// The integer vocabulary of simd.hpp for AVX-512 with VNNI.
#pragma once

#include <immintrin.h>

namespace lbpcore::kernels::LBPCORE_LEVEL {

constexpr Index vector_bytes = 64;
constexpr int vector_registers = 32;
using Bytes = __m512i;
#ifdef _MSC_VER
using Words = __m512i;
#else
using Words = __v16si;  // As __m512i, sums are copied and spilled by GCC 12, which halves a product's speed.
#endif

LBPCORE_INLINE Bytes load_bytes(const std::uint8_t* from) { return _mm512_loadu_si512(from); }
LBPCORE_INLINE __mmask64 at_least(Bytes a, Bytes b) { return _mm512_cmple_epu8_mask(b, a); }
LBPCORE_INLINE __mmask64 at_least(const std::uint16_t* a, const std::uint16_t* b) {
  const auto half = [&](int i) {
    return _mm512_cmple_epu16_mask(_mm512_loadu_si512(b + i), _mm512_loadu_si512(a + i));
  };
  return _mm512_kunpackd(half(32), half(0));
}
LBPCORE_INLINE __mmask16 at_least_16(const std::int32_t* a, const std::int32_t* b) {
  return _mm512_cmple_epi32_mask(_mm512_loadu_si512(b), _mm512_loadu_si512(a));
}
LBPCORE_INLINE __mmask16 at_least_16(const float* a, const float* b) {
  return _mm512_cmp_ps_mask(_mm512_loadu_ps(b), _mm512_loadu_ps(a), _CMP_LE_OQ);
}
LBPCORE_INLINE __mmask16 at_least_16(const double* a, const double* b) {
  const auto half = [&](int i) {
    return _mm512_cmp_pd_mask(_mm512_loadu_pd(b + i), _mm512_loadu_pd(a + i), _CMP_LE_OQ);
  };
  return _mm512_kunpackb(half(8), half(0));
}
template <typename Real>
LBPCORE_INLINE __mmask64 at_least(const Real* a, const Real* b) {
  const auto half = [&](int i) {
    return _mm512_kunpackw(at_least_16(a + i + 16, b + i + 16), at_least_16(a + i, b + i));
  };
  return _mm512_kunpackd(half(32), half(0));
}

LBPCORE_INLINE Bytes add_bit(Bytes bytes, Bytes weight, __mmask64 where) {
  return _mm512_mask_add_epi8(bytes, where, bytes, weight);
}
LBPCORE_INLINE Bytes repeat_byte(int value) { return _mm512_set1_epi8(static_cast<char>(value)); }
LBPCORE_INLINE void store_bytes(std::uint8_t* to, Bytes bytes) { _mm512_storeu_si512(to, bytes); }

LBPCORE_INLINE Words load_words(const std::int32_t* from) { return Words(_mm512_loadu_si512(from)); }
LBPCORE_INLINE void store_words(std::int32_t* to, Words words) { _mm512_storeu_si512(to, __m512i(words)); }
LBPCORE_INLINE Words repeat_word(std::int32_t value) { return Words(_mm512_set1_epi32(value)); }
LBPCORE_INLINE Words add_words(Words a, Words b) { return Words(_mm512_add_epi32(__m512i(a), __m512i(b))); }
LBPCORE_INLINE Words subtract_words(Words a, Words b) { return Words(_mm512_sub_epi32(__m512i(a), __m512i(b))); }
LBPCORE_INLINE __m512 words_as_floats(Words words) { return _mm512_cvtepi32_ps(__m512i(words)); }
LBPCORE_INLINE Words add_pair_products(Words a, Words b, Words sums) {
  return Words(_mm512_dpwssd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
}

LBPCORE_INLINE __m512 fused_subtract(__m512 a, __m512 b, __m512 c) { return _mm512_fnmadd_ps(a, b, c); }
LBPCORE_INLINE __m512d fused_subtract(__m512d a, __m512d b, __m512d c) { return _mm512_fnmadd_pd(a, b, c); }

LBPCORE_INLINE __m512 load_first(const float* from, Index count) {
  return _mm512_maskz_loadu_ps((1U << count) - 1, from);
}
LBPCORE_INLINE __m512d load_first(const double* from, Index count) {
  return _mm512_maskz_loadu_pd((1U << count) - 1, from);
}

/// Writes first + lane for each of `lanes`, and junk up to 16 entries. Returns how many lanes there are.
LBPCORE_INLINE Index list_lanes(__mmask16 lanes, Index first, std::int32_t* out) {
  const __m512i numbers = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  _mm512_storeu_si512(
      out, _mm512_maskz_compress_epi32(lanes, _mm512_add_epi32(numbers, _mm512_set1_epi32(static_cast<int>(first)))));
  return _mm_popcnt_u32(lanes);
}
LBPCORE_INLINE unsigned lanes_at_most(__m512 a, __m512 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
LBPCORE_INLINE unsigned lanes_at_most(__m512d a, __m512d b) { return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ); }

LBPCORE_INLINE __m512 blend_less(__m512 a, __m512 b, __m512 yes, __m512 no) {
  return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), no, yes);
}
LBPCORE_INLINE __m512d blend_less(__m512d a, __m512d b, __m512d yes, __m512d no) {
  return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), no, yes);
}

LBPCORE_INLINE __m512 bytes_as_floats(const std::int8_t* from) {
  const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  return _mm512_maskz_cvtepi32_ps(0xFFFF, _mm512_maskz_cvtepi8_epi32(0xFFFF, bytes));
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
