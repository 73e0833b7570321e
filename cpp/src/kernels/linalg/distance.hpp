/// Distances from one row to many, and what turns sums into distances.
#pragma once

#include <cstring>

#include "kernels/linalg/rows.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Notices negative values, infinities and NaN.
template <typename T>
struct HistogramCheck {
  Vector<T> low = Vector<T>::repeat(0);
  Vector<T> poison = Vector<T>::repeat(0);

  LBPCORE_INLINE void operator()(Vector<T> values) {
    low = min(low, values);
    poison.packet = eigen::por(poison.packet, abs(values * Vector<T>::repeat(0)).packet);  // 0, or NaN.
  }
  LBPCORE_INLINE bool passed() const { return low.lowest() >= 0 && poison.sum() == 0; }
};

template <typename T>
bool non_negative(const Rows<T>& rows) {
  HistogramCheck<T> check;
  for_each_vector(rows, check);
  return check.passed();
}

// The rows are checked as they pass, since a second pass over a large gallery would take as long as the first.
template <typename T>
bool compare_rows(Term term, const Rows<T>& rows, const T* vector, T* out) {
  return with_term(term, [&](auto kind) {
    constexpr Term known = decltype(kind)::value;
    if constexpr (known == Term::chi_square || known == Term::minimum) {
      HistogramCheck<T> check;
      sum_rows<known>(rows, vector, out, check);
      return check.passed();
    } else {
      sum_rows<known>(rows, vector, out, Unchecked{});
      return true;
    }
  });
}

template <typename T>
bool finish_distances(const DistanceSums<T>& given, T* out) {
  using V = Vector<T>;
  const DistanceSums<T> row = given;
  const V zero = V::repeat(0);
  const V one = V::repeat(1);
  const auto finish = [&](const auto& distance) LBPCORE_INLINE_LAMBDA {
    unsigned trusted = ~0U;
    const auto in_range = [&](V values) LBPCORE_INLINE_LAMBDA {
      return at_most(V::repeat(row.least), values) & at_most(values, V::repeat(largest<T>));
    };
    Index i = 0;
    for (; i + V::lanes <= row.count; i += V::lanes) {
      const V values = distance(V::load(row.sums + i), i);
      trusted &= in_range(values);
      values.store(out + i);
    }
    if (i < row.count) {
      T last[V::lanes];
      const V values = distance(V::load(row.sums + i), i);
      trusted &= in_range(values) | ~0U << (row.count - i);
      values.store(last);
      std::memcpy(out + i, last, (row.count - i) * sizeof(T));
    }
    return (~trusted & ((1U << V::lanes) - 1)) == 0;
  };
  if (row.squares != nullptr) {
    return finish([&](V product, Index i) LBPCORE_INLINE_LAMBDA {
      const V sides = V::load(row.squares + i) + V::repeat(row.square);
      const V sum = multiply_subtract(product, one + one, sides);
      const V kept = if_less(sides * V::repeat(close_share<T>), sum, sum, zero);
      return sqrt(if_less(kept, V::repeat(infinity<T>), kept, zero));
    });
  }
  if (row.term == Term::squared_difference) return finish([](V sum, Index) { return sqrt(sum); });
  if (row.term == Term::product) return finish([&](V sum, Index) { return max(zero, min(one - sum, one + one)); });
  if (row.term == Term::minimum) return finish([&](V sum, Index) { return one - sum; });
  return finish([](V sum, Index) { return sum; });
}

/// Subtracts the first value before the mean, so that a large offset costs no precision and a constant row gives zeros.
template <typename T>
void centre(const T* values, T* out, Index count) {
  using V = Vector<T>;
  const T first = values[0];
  for (Index i = 0; i < count; ++i) out[i] = values[i] - first;
  V sums = V::repeat(0);
  Index i = 0;
  for (; i + V::lanes <= count; i += V::lanes) sums = sums + V::load(out + i);
  T sum = sums.sum();
  for (; i < count; ++i) sum += out[i];
  const T mean = sum / static_cast<T>(count);
  for (i = 0; i < count; ++i) out[i] -= mean;
}

template <typename T>
Index find_at_most(const T* values, Index count, T bound) {
  using V = Vector<T>;
  Index i = 0;
  for (; i + V::lanes <= count; i += V::lanes) {
    if (const unsigned lanes = at_most(V::load(values + i), V::repeat(bound)); lanes != 0) return i + lowest_bit(lanes);
  }
  while (i < count && values[i] > bound) ++i;
  return i;
}

template <typename T>
Index list_at_most(const T* values, Index count, T bound, std::int32_t* places) {
  using V = Vector<T>;
  Index found = 0;
  for (Index first = 0; first < count; first += V::lanes) {
    unsigned lanes = at_most(V::load(values + first), V::repeat(bound));
#ifdef __AVX512BW__
    found += list_lanes(static_cast<__mmask16>(lanes), first, places + found);
#else
    for (; lanes != 0; lanes &= lanes - 1) places[found++] = static_cast<std::int32_t>(first + lowest_bit(lanes));
#endif
  }
  return found;
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
