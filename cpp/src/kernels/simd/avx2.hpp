/// The integer vocabulary of simd.hpp for AVX2.
#pragma once

#include <immintrin.h>

namespace lbpcore::kernels::LBPCORE_LEVEL {

constexpr Index vector_bytes = 32;
constexpr int vector_registers = 16;
using Bytes = __m256i;
using Words = __m256i;

LBPCORE_INLINE Words load_words(const void* from) { return _mm256_loadu_si256(static_cast<const Words*>(from)); }
LBPCORE_INLINE void store_words(void* to, Words words) { _mm256_storeu_si256(static_cast<Words*>(to), words); }
LBPCORE_INLINE Words repeat_word(std::int32_t value) { return _mm256_set1_epi32(value); }
LBPCORE_INLINE Words add_words(Words a, Words b) { return _mm256_add_epi32(a, b); }
LBPCORE_INLINE Words add_pair_products(Words a, Words b, Words sums) {
  return add_words(sums, _mm256_madd_epi16(a, b));
}

LBPCORE_INLINE __m256 fused_subtract(__m256 a, __m256 b, __m256 c) { return _mm256_fnmadd_ps(a, b, c); }
LBPCORE_INLINE __m256d fused_subtract(__m256d a, __m256d b, __m256d c) { return _mm256_fnmadd_pd(a, b, c); }

LBPCORE_INLINE Bytes load_bytes(const std::uint8_t* from) { return load_words(from); }
LBPCORE_INLINE Bytes at_least(Bytes a, Bytes b) { return _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), b); }
// Packing works within 128-bit halves, so each wide comparison ends by putting its lanes back in order.
LBPCORE_INLINE Bytes at_least(const std::uint16_t* a, const std::uint16_t* b) {
  const auto half = [&](int i) {
    return _mm256_cmpeq_epi16(_mm256_min_epu16(load_words(a + i), load_words(b + i)), load_words(b + i));
  };
  return _mm256_permute4x64_epi64(_mm256_packs_epi16(half(0), half(16)), 0xd8);
}
LBPCORE_INLINE Words at_least_8(const std::int32_t* a, const std::int32_t* b) {
  return _mm256_cmpgt_epi32(load_words(a), add_words(load_words(b), repeat_word(-1)));
}
LBPCORE_INLINE Words at_least_8(const float* a, const float* b) {
  return _mm256_castps_si256(_mm256_cmp_ps(_mm256_loadu_ps(b), _mm256_loadu_ps(a), _CMP_LE_OQ));
}
LBPCORE_INLINE Words at_least_8(const double* a, const double* b) {
  const auto half = [&](int i) {
    return _mm256_castpd_si256(_mm256_cmp_pd(_mm256_loadu_pd(b + i), _mm256_loadu_pd(a + i), _CMP_LE_OQ));
  };
  return _mm256_permute4x64_epi64(_mm256_packs_epi32(half(0), half(4)), 0xd8);
}
template <typename Real>
LBPCORE_INLINE Bytes at_least(const Real* a, const Real* b) {
  const auto half = [&](int i) {
    return _mm256_packs_epi32(at_least_8(a + i, b + i), at_least_8(a + i + 8, b + i + 8));
  };
  return _mm256_permutevar8x32_epi32(_mm256_packs_epi16(half(0), half(16)), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

LBPCORE_INLINE Bytes add_bit(Bytes bytes, Bytes weight, Bytes where) {
  return _mm256_or_si256(bytes, _mm256_and_si256(weight, where));
}
LBPCORE_INLINE Bytes repeat_byte(int value) { return _mm256_set1_epi8(static_cast<char>(value)); }
LBPCORE_INLINE void store_bytes(std::uint8_t* to, Bytes bytes) { store_words(to, bytes); }

LBPCORE_INLINE unsigned lanes_at_most(__m256 a, __m256 b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}
LBPCORE_INLINE unsigned lanes_at_most(__m256d a, __m256d b) {
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ));
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
