/// The integer vocabulary of simd.hpp for AVX2.
#pragma once

#include <immintrin.h>

namespace lbpcore::kernels::LBPCORE_LEVEL {

constexpr Index vector_bytes = 32;
constexpr int vector_registers = 16;
using Bytes = __m256i;
#ifdef _MSC_VER
using Words = __m256i;
#else
using Words = __v8si;  // As in avx512.hpp.
#endif

LBPCORE_INLINE Bytes load_bytes(const void* from) { return _mm256_loadu_si256(static_cast<const Bytes*>(from)); }
LBPCORE_INLINE void store_bytes(void* to, Bytes bytes) { _mm256_storeu_si256(static_cast<Bytes*>(to), bytes); }

LBPCORE_INLINE Words load_words(const void* from) { return Words(load_bytes(from)); }
LBPCORE_INLINE void store_words(void* to, Words words) { store_bytes(to, Bytes(words)); }
LBPCORE_INLINE Words repeat_word(std::int32_t value) { return Words(_mm256_set1_epi32(value)); }
LBPCORE_INLINE Words add_words(Words a, Words b) { return Words(_mm256_add_epi32(Bytes(a), Bytes(b))); }
LBPCORE_INLINE Words subtract_words(Words a, Words b) { return Words(_mm256_sub_epi32(Bytes(a), Bytes(b))); }
LBPCORE_INLINE __m256 words_as_floats(Words words) { return _mm256_cvtepi32_ps(Bytes(words)); }
LBPCORE_INLINE Words add_pair_products(Words a, Words b, Words sums) {
  sums = add_words(sums, Words(_mm256_madd_epi16(Bytes(a), Bytes(b))));
#ifndef _MSC_VER
  // NOLINTNEXTLINE(portability-no-assembler): GCC would do every multiplication first, and run out of registers.
  asm("" : "+x"(sums));
#endif
  return sums;
}

LBPCORE_INLINE __m256 fused_subtract(__m256 a, __m256 b, __m256 c) { return _mm256_fnmadd_ps(a, b, c); }
LBPCORE_INLINE __m256d fused_subtract(__m256d a, __m256d b, __m256d c) { return _mm256_fnmadd_pd(a, b, c); }

LBPCORE_INLINE Bytes at_least(Bytes a, Bytes b) { return _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), b); }
// Packing works within 128-bit halves, so each wide comparison ends by putting its lanes back in order.
LBPCORE_INLINE Bytes at_least(const std::uint16_t* a, const std::uint16_t* b) {
  const auto half = [&](int i) {
    return _mm256_cmpeq_epi16(_mm256_min_epu16(load_bytes(a + i), load_bytes(b + i)), load_bytes(b + i));
  };
  return _mm256_permute4x64_epi64(_mm256_packs_epi16(half(0), half(16)), 0xd8);
}
LBPCORE_INLINE Bytes at_least_8(const std::int32_t* a, const std::int32_t* b) {
  return _mm256_cmpgt_epi32(load_bytes(a), _mm256_add_epi32(load_bytes(b), _mm256_set1_epi32(-1)));
}
LBPCORE_INLINE Bytes at_least_8(const float* a, const float* b) {
  return _mm256_castps_si256(_mm256_cmp_ps(_mm256_loadu_ps(b), _mm256_loadu_ps(a), _CMP_LE_OQ));
}
LBPCORE_INLINE Bytes at_least_8(const double* a, const double* b) {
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

LBPCORE_INLINE __m256i first_words(Index count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
LBPCORE_INLINE __m256 load_first(const float* from, Index count) {
  return _mm256_maskload_ps(from, first_words(count));
}
LBPCORE_INLINE __m256d load_first(const double* from, Index count) {
  return _mm256_maskload_pd(from, first_words(2 * count));
}

LBPCORE_INLINE unsigned lanes_at_most(__m256 a, __m256 b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}
LBPCORE_INLINE unsigned lanes_at_most(__m256d a, __m256d b) {
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ));
}

LBPCORE_INLINE __m256 bytes_as_floats(const std::int8_t* from) {
  return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from))));
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
