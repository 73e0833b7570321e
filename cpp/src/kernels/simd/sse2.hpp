/// The integer vocabulary of simd.hpp for SSE2.
#pragma once

#include <emmintrin.h>

namespace lbpcore::kernels::LBPCORE_LEVEL {

constexpr Index vector_bytes = 16;
constexpr int vector_registers = 16;
using Bytes = __m128i;
using Words = __m128i;

LBPCORE_INLINE Words load_words(const void* from) { return _mm_loadu_si128(static_cast<const Words*>(from)); }
LBPCORE_INLINE void store_words(void* to, Words words) { _mm_storeu_si128(static_cast<Words*>(to), words); }
LBPCORE_INLINE Words repeat_word(std::int32_t value) { return _mm_set1_epi32(value); }
LBPCORE_INLINE Words add_words(Words a, Words b) { return _mm_add_epi32(a, b); }
LBPCORE_INLINE Words subtract_words(Words a, Words b) { return _mm_sub_epi32(a, b); }
LBPCORE_INLINE __m128 words_as_floats(Words words) { return _mm_cvtepi32_ps(words); }
LBPCORE_INLINE Words add_pair_products(Words a, Words b, Words sums) { return add_words(sums, _mm_madd_epi16(a, b)); }

LBPCORE_INLINE Bytes load_bytes(const std::uint8_t* from) { return load_words(from); }
LBPCORE_INLINE Bytes at_least(Bytes a, Bytes b) { return _mm_cmpeq_epi8(_mm_min_epu8(a, b), b); }
LBPCORE_INLINE Bytes at_least(const std::uint16_t* a, const std::uint16_t* b) {
  const auto half = [&](int i) {
    return _mm_cmpeq_epi16(_mm_subs_epu16(load_words(b + i), load_words(a + i)), _mm_setzero_si128());
  };
  return _mm_packs_epi16(half(0), half(8));
}
LBPCORE_INLINE Words at_least_4(const std::int32_t* a, const std::int32_t* b) {
  return _mm_cmpgt_epi32(load_words(a), add_words(load_words(b), repeat_word(-1)));
}
LBPCORE_INLINE Words at_least_4(const float* a, const float* b) {
  return _mm_castps_si128(_mm_cmpge_ps(_mm_loadu_ps(a), _mm_loadu_ps(b)));
}
LBPCORE_INLINE Words at_least_4(const double* a, const double* b) {
  const auto half = [&](int i) { return _mm_castpd_si128(_mm_cmpge_pd(_mm_loadu_pd(a + i), _mm_loadu_pd(b + i))); };
  return _mm_packs_epi32(half(0), half(2));
}
template <typename Real>
LBPCORE_INLINE Bytes at_least(const Real* a, const Real* b) {
  const auto half = [&](int i) { return _mm_packs_epi32(at_least_4(a + i, b + i), at_least_4(a + i + 4, b + i + 4)); };
  return _mm_packs_epi16(half(0), half(8));
}

LBPCORE_INLINE Bytes add_bit(Bytes bytes, Bytes weight, Bytes where) {
  return _mm_or_si128(bytes, _mm_and_si128(weight, where));
}
LBPCORE_INLINE Bytes repeat_byte(int value) { return _mm_set1_epi8(static_cast<char>(value)); }
LBPCORE_INLINE void store_bytes(std::uint8_t* to, Bytes bytes) { store_words(to, bytes); }

LBPCORE_INLINE unsigned lanes_at_most(__m128 a, __m128 b) { return _mm_movemask_ps(_mm_cmple_ps(a, b)); }
LBPCORE_INLINE unsigned lanes_at_most(__m128d a, __m128d b) { return _mm_movemask_pd(_mm_cmple_pd(a, b)); }

LBPCORE_INLINE __m128 bytes_as_floats(const std::int8_t* from) {
  return _mm_cvtepi32_ps(_mm_setr_epi32(from[0], from[1], from[2], from[3]));
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
