/// Norms, dot products and weighted sums of rows of any length.
#pragma once

#include "kernels/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// A row that does not end with a whole vector ends with one that overlaps the one before. This zeroes the
/// lanes of that last vector which were already counted.
template <typename T>
LBPCORE_INLINE Vector<T> only_tail(Vector<T> last, Index length) {
  using V = Vector<T>;
  const auto counted = static_cast<T>(V::lanes - length % V::lanes);
  return if_less(V::count_from(0), V::repeat(counted), V::repeat(0), last);
}

template <typename T>
LBPCORE_INLINE const T* row_at(const Rows<T>& rows, Index i) {
  return rows.data + (rows.indices != nullptr ? rows.indices[i] : i) * rows.stride;
}

/// Every row is summed in the same order, whatever `Count` is, so that equal rows tie exactly.
template <int Count, typename T>
LBPCORE_INLINE void dot_group(const T* const* rows, const T* vector, Index length, T* out) {
  using V = Vector<T>;
  if (length < V::lanes) {
    for (int r = 0; r < Count; ++r) {
      T sum = 0;
      for (Index i = 0; i < length; ++i) sum += rows[r][i] * vector[i];
      out[r] = sum;
    }
    return;
  }
  V even[Count];
  V odd[Count];
  const auto add = [&](V* sums, V values, Index i) {
    LBPCORE_UNROLL
    for (int r = 0; r < Count; ++r) sums[r] = multiply_add(V::load(rows[r] + i), values, sums[r]);
  };
  LBPCORE_UNROLL
  for (int r = 0; r < Count; ++r) even[r] = odd[r] = V::repeat(0);
  Index i = 0;
  for (; i + 2 * V::lanes <= length; i += 2 * V::lanes) {
    add(even, V::load(vector + i), i);
    add(odd, V::load(vector + i + V::lanes), i + V::lanes);
  }
  if (i + V::lanes <= length) add(even, V::load(vector + i), i);
  if (length % V::lanes != 0) add(odd, only_tail(V::load(vector + length - V::lanes), length), length - V::lanes);
  LBPCORE_UNROLL
  for (int r = 0; r < Count; ++r) out[r] = (even[r] + odd[r]).sum();
}

template <typename T>
LBPCORE_INLINE T dot(const T* a, const T* b, Index length) {
  T result;
  dot_group<1>(&a, b, length, &result);
  return result;
}

template <typename T>
void dot_rows(const Rows<T>& rows, const T* vector, T* out) {
  Index i = 0;
  for (; i + 4 <= rows.count; i += 4) {
    const T* group[4] = {row_at(rows, i), row_at(rows, i + 1), row_at(rows, i + 2), row_at(rows, i + 3)};
    dot_group<4>(group, vector, rows.length, out + i);
  }
  for (; i < rows.count; ++i) out[i] = dot(row_at(rows, i), vector, rows.length);
}

/// The weighted sum of `count` rows, in `Width` vectors from `column`.
template <int Width, typename T>
LBPCORE_INLINE void sum_columns(const T* const* rows, const T* weights, Index count, Index column, Vector<T>* sums) {
  using V = Vector<T>;
  LBPCORE_UNROLL
  for (int v = 0; v < Width; ++v) sums[v] = V::repeat(0);
  for (Index r = 0; r < count; ++r) {
    const V weight = V::repeat(weights[r]);
    LBPCORE_UNROLL
    for (int v = 0; v < Width; ++v) sums[v] = multiply_add(V::load(rows[r] + column + v * V::lanes), weight, sums[v]);
  }
}

template <typename T>
LBPCORE_INLINE void add_group(const T* const* rows, const T* weights, Index count, Index length, T sign, T* out) {
  using V = Vector<T>;
  if (length < V::lanes) {
    for (Index r = 0; r < count; ++r) {
      for (Index i = 0; i < length; ++i) out[i] += sign * weights[r] * rows[r][i];
    }
    return;
  }
  V sums[4];
  const auto add = [&](V sum, Index i) { multiply_add(sum, V::repeat(sign), V::load(out + i)).store(out + i); };
  Index i = 0;
  for (; i + 4 * V::lanes <= length; i += 4 * V::lanes) {
    sum_columns<4>(rows, weights, count, i, sums);
    LBPCORE_UNROLL
    for (int v = 0; v < 4; ++v) add(sums[v], i + v * V::lanes);
  }
  for (; i + V::lanes <= length; i += V::lanes) {
    sum_columns<1>(rows, weights, count, i, sums);
    add(sums[0], i);
  }
  if (i < length) {
    sum_columns<1>(rows, weights, count, length - V::lanes, sums);
    add(only_tail(sums[0], length), length - V::lanes);
  }
}

template <typename T>
void add_rows(const Rows<T>& rows, const T* weights, T sign, T* out) {
  constexpr Index group_size = 8;  // As many streams as hardware prefetchers follow.
  for (Index first = 0; first < rows.count; first += group_size) {
    const Index count = lesser(group_size, rows.count - first);
    const T* group[group_size];
    for (Index r = 0; r < count; ++r) group[r] = row_at(rows, first + r);
    add_group(group, weights + first, count, rows.length, sign, out);
  }
}

template <typename T>
bool contains_nan(const Rows<T>& rows) {
  using V = Vector<T>;
  V found = V::repeat(0);
  for (Index r = 0; r < rows.count; ++r) {
    const T* row = row_at(rows, r);
    for (Index i = 0; i < rows.length; i += rows.length >= V::lanes ? V::lanes : 1) {
      const V values = rows.length >= V::lanes ? V::load(row + lesser(i, rows.length - V::lanes)) : V::repeat(row[i]);
      found.packet = eigen::por(found.packet, eigen::pcmp_lt_or_nan(values.packet, values.packet));
    }
  }
  return found.sum() != 0;  // A set mask is itself a NaN.
}

template <typename T>
double norm(const T* values, Index count) {
  const T squares = dot(values, values, count);
  if (squares > smallest<T> / epsilon<T> && squares <= largest<T>) return root<double>(squares);
  if (Eigen::numext::isnan(squares)) return squares;
  double peak = 0;
  for (Index i = 0; i < count; ++i) peak = greater<double>(peak, magnitude(values[i]));
  if (peak == 0) return 0;
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += (values[i] / peak) * (values[i] / peak);
  return peak * root(sum);
}

template <typename T>
void divide(const T* values, double divisor, T* out, Index count) {
  if (divisor > smallest<T> && divisor < 1 / smallest<T>) {
    const auto factor = static_cast<T>(1 / divisor);
    for (Index i = 0; i < count; ++i) out[i] = values[i] * factor;
  } else {
    for (Index i = 0; i < count; ++i) out[i] = static_cast<T>(values[i] / divisor);
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
