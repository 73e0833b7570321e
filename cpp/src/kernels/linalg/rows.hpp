/// Norms, dot products and weighted sums of rows of any length.
#pragma once

#include "kernels/linalg/terms.hpp"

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

template <typename T>
LBPCORE_INLINE Rows<T> part_of(const Rows<T>& rows, Index first, Index count) {
  if (rows.indices != nullptr) return {rows.data, rows.stride, rows.length, rows.indices + first, count};
  return {rows.data + first * rows.stride, rows.stride, rows.length, nullptr, count};
}

/// Asks for the start of a row, and the hardware follows on.
template <typename T>
LBPCORE_INLINE void prefetch_row(const Rows<T>& rows, Index i, Index most_bytes = 768) {
  for (Index at = 0; at < lesser(rows.length * Index{sizeof(T)}, most_bytes); at += 64) prefetch(row_at(rows, i), at);
}

/// A row that is shorter than a vector, followed by zeros.
template <typename T>
LBPCORE_INLINE Vector<T> load_short(const T* row, Index length) {
#ifdef __AVX2__
  return {load_first(row, length)};
#else
  T values[Vector<T>::lanes] = {};
  LBPCORE_UNROLL
  for (Index i = 0; i < Vector<T>::lanes - 1; ++i) values[i] = i < length ? row[i] : 0;
  return Vector<T>::load(values);
#endif
}

/// The values after a row's last whole vector, and otherwise zeros.
template <typename T>
LBPCORE_INLINE Vector<T> load_tail(const T* row, Index length) {
  using V = Vector<T>;
  return length < V::lanes ? load_short(row, length) : only_tail(V::load(row + length - V::lanes), length);
}

/// Calls `visit` with vectors that hold every value of `rows`, some twice, and otherwise zeros.
template <typename T, typename Visit>
LBPCORE_INLINE void for_each_vector(Rows<T> rows, Visit&& visit) {
  using V = Vector<T>;
  if (rows.indices == nullptr && rows.stride == rows.length)
    rows = {rows.data, 0, rows.count * rows.length, nullptr, 1};
  for (Index r = 0; r < rows.count; ++r) {
    const T* row = row_at(rows, r);
    for (Index i = 0; i + V::lanes < rows.length; i += V::lanes) visit(V::load(row + i));
    visit(rows.length < V::lanes ? load_short(row, rows.length) : V::load(row + rows.length - V::lanes));
  }
}

LBPCORE_INLINE Vector<float> load_tail(const std::int8_t* row, Index length) {
  using V = Vector<float>;
  if (length >= V::lanes) return only_tail(V::load(row + length - V::lanes), length);
  std::int8_t padded[V::lanes] = {};
  for (Index i = 0; i < length; ++i) padded[i] = row[i];
  return V::load(padded);
}

struct Unchecked {
  template <typename V>
  LBPCORE_INLINE void operator()(V /*values*/) const {}
};

/// Sums the terms of `vector` with each of `Count` rows, whose values `check` sees. Every row is summed in the same
/// order, whatever `Count` is, so that equal rows tie exactly.
template <Term Kind, int Count, typename Entry, typename T, typename Check>
LBPCORE_INLINE void sum_group(const Entry* const* rows, const T* vector, Index length, T* out, Check&& check) {
  using V = Vector<T>;
  V even[Count];
  V odd[Count];
  const auto add = [&](V* sums, const auto& load) LBPCORE_INLINE_LAMBDA {
    const V values = load(vector);
    LBPCORE_UNROLL
    for (int r = 0; r < Count; ++r) {
      const V row = load(rows[r]);
      check(row);
      sums[r] = add_term<Kind>(row, values, sums[r]);
    }
  };
  LBPCORE_UNROLL
  for (int r = 0; r < Count; ++r) even[r] = odd[r] = V::repeat(0);
  Index i = 0;
  const auto first = [&](const auto* row) { return V::load(row + i); };
  for (; i + 2 * V::lanes <= length; i += 2 * V::lanes) {
    add(even, first);
    add(odd, [&](const auto* row) { return V::load(row + i + V::lanes); });
  }
  if (i + V::lanes <= length) add(even, first);
  if (length % V::lanes != 0) add(odd, [&](const auto* row) { return load_tail(row, length); });
  LBPCORE_UNROLL
  for (int r = 0; r < Count; ++r) out[r] = (even[r] + odd[r]).sum();
}

template <Term Kind, typename Entry, typename T, typename Check>
LBPCORE_INLINE void sum_rows(const Rows<Entry>& rows, const T* vector, T* out, Check&& check) {
  Index i = 0;
  for (; i + 4 <= rows.count; i += 4) {
    const Entry* group[4] = {row_at(rows, i), row_at(rows, i + 1), row_at(rows, i + 2), row_at(rows, i + 3)};
    sum_group<Kind, 4>(group, vector, rows.length, out + i, check);
  }
  for (; i < rows.count; ++i) {
    const Entry* row = row_at(rows, i);
    sum_group<Kind, 1>(&row, vector, rows.length, out + i, check);
  }
}

template <typename T>
LBPCORE_INLINE T dot(const T* a, const T* b, Index length) {
  T result;
  sum_group<Term::product, 1>(&a, b, length, &result, Unchecked{});
  return result;
}

template <typename T>
void dot_rows(const Rows<T>& rows, const T* vector, T* out) {
  sum_rows<Term::product>(rows, vector, out, Unchecked{});
}

inline void dot_byte_rows(const Rows<std::int8_t>& rows, const float* vector, float* out) {
  sum_rows<Term::product>(rows, vector, out, Unchecked{});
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
    LBPCORE_UNROLL  // Clang would use a masked load of absent indices, which faults under qemu 7.
        for (Index r = 0; r < group_size; ++r) group[r] = row_at(rows, first + lesser(r, count - 1));
    // No hardware prefetcher can guess which rows come next.
    for (Index r = first + 2 * group_size; r < lesser(rows.count, first + 3 * group_size); ++r)
      prefetch_row(rows, r, 256);
    add_group(group, weights + first, count, rows.length, sign, out);
  }
}

template <typename T>
bool contains_nan(const Rows<T>& rows, bool or_infinity) {
  using V = Vector<T>;
  const V factor = V::repeat(or_infinity ? 0 : 1);  // Infinity times 0 is NaN.
  V found = V::repeat(0);
  for_each_vector(rows, [&](V values) {
    const V product = values * factor;
    found.packet = eigen::por(found.packet, eigen::pcmp_lt_or_nan(product.packet, product.packet));
  });
  return found.sum() != 0;  // A set mask is itself a NaN.
}

template <typename T>
double norm(const T* values, Index count) {
  using V = Vector<T>;
  const T squares = dot(values, values, count);
  if (squares > smallest<T> / epsilon<T> && squares <= largest<T>) return root<double>(squares);
  if (Eigen::numext::isnan(squares)) return squares;
  V peaks = V::repeat(0);
  for_each_vector<T>({values, 0, count, nullptr, 1}, [&](V some) { peaks = max(peaks, abs(some)); });
  const double peak = peaks.highest();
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

template <typename T>
void subtract(const T* a, const T* b, T weight, T* __restrict out, Index count) {
  using V = Vector<T>;
  if (count < V::lanes) {
    for (Index i = 0; i < count; ++i) out[i] = a[i] - weight * b[i];
    return;
  }
  for (Index next = 0; next < count; next += V::lanes) {
    const Index i = lesser(next, count - V::lanes);
    multiply_subtract(V::load(b + i), V::repeat(weight), V::load(a + i)).store(out + i);
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
