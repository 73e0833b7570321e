/// The search for each score's place among sorted cuts.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Rounding never reverses two scores here, which is all that the search relies on.
template <typename T>
void find_buckets(const std::int32_t* firsts, const T* scores, Index count, std::int32_t* __restrict buckets) {
  constexpr auto half = static_cast<T>(cut_segments) / 2;
  for (Index i = 0; i < count; ++i) {
    const T place = greater<T>(0, lesser<T>(2 * half - T{0.001}, scores[i] * half + half));
    const auto segment = static_cast<std::int32_t>(place);
    const std::int32_t size = firsts[segment + 1] - firsts[segment];
    const auto within = static_cast<std::int32_t>((place - static_cast<T>(segment)) * static_cast<T>(size));
    buckets[i] = firsts[segment] + lesser(within, size - 1);
  }
}

template <typename T>
LBPCORE_INLINE std::int32_t count_at_most(const T* window, T score) {
  using V = Vector<T>;
  V passed = V::repeat(0);
  LBPCORE_UNROLL
  for (Index i = 0; i < cut_window; i += V::lanes)
    passed = if_less(V::repeat(score), V::load(window + i), passed, passed + V::repeat(1));
  return static_cast<std::int32_t>(passed.sum());
}

/// Each stage runs over a batch and fetches for the next, so that the cache misses overlap.
template <typename T>
void count_in_cells(const CutTable<T>& table, const T* scores, Index length, std::uint8_t* counts, Index* carries) {
  constexpr Index batch = 128;
  std::int32_t places[batch];
  for (const T* end = scores + length; scores < end; scores += lesser<Index>(batch, end - scores)) {
    const Index count = lesser<Index>(batch, end - scores);
    find_buckets(table.firsts, scores, count, places);
    for (Index i = 0; i < count; ++i) {
      places[i] = table.starts[places[i]];
      prefetch(table.cuts, (places[i] + Index{1}) * Index{sizeof(T)});
      prefetch(table.cuts, (places[i] + cut_window) * Index{sizeof(T)});
    }
    for (Index i = 0; i < count; ++i) {
      const T score = scores[i];
      std::int32_t cut = places[i];
      for (std::int32_t passed = cut_window; passed == cut_window; cut += passed)
        passed = count_at_most(table.cuts + cut + 1, score);
      places[i] = 2 * cut + (table.cuts[cut] < score ? 1 : 0);
      prefetch(counts, places[i]);
    }
    for (Index i = 0; i < count; ++i) {
      if (++counts[places[i]] == 0) ++carries[places[i]];
    }
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
