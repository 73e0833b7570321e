/// Products of a few rows with a matrix that was packed once, in full precision or in 16-bit integers.
#pragma once

#include <cstring>

#include "kernels/linalg/rows.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

// The block of sums that stays in registers.
constexpr int panel_vectors = vector_registers / 8;
constexpr int panel_rows = 6;

/// Multiplies `Count` rows by one panel, over `depth` entries.
template <Term Kind, int Count, typename T>
void multiply_panel(const T* left, Index left_stride, const T* panel, Index depth, T* out, Index out_stride,
                    bool accumulate) {
  using V = Vector<T>;
  V sums[Count][panel_vectors];
  LBPCORE_UNROLL
  for (int r = 0; r < Count; ++r) {
    LBPCORE_UNROLL
    for (int v = 0; v < panel_vectors; ++v) sums[r][v] = V::repeat(0);
  }
  Index i = 0;
  do {
    V columns[panel_vectors];
    LBPCORE_UNROLL
    for (int v = 0; v < panel_vectors; ++v) columns[v] = V::load(panel + (i * panel_vectors + v) * V::lanes);
    LBPCORE_UNROLL
    for (int r = 0; r < Count; ++r) {
      const V value = V::repeat(left[r * left_stride + i]);
      LBPCORE_UNROLL
      for (int v = 0; v < panel_vectors; ++v) sums[r][v] = add_term<Kind>(value, columns[v], sums[r][v]);
    }
  } while (++i < depth);
  LBPCORE_UNROLL
  for (int r = 0; r < Count; ++r) {
    LBPCORE_UNROLL
    for (int v = 0; v < panel_vectors; ++v) {
      T* to = out + r * out_stride + v * V::lanes;
      (accumulate ? sums[r][v] + V::load(to) : sums[r][v]).store(to);
    }
  }
}

/// Each entry is summed in one fixed order, so a row's result does not depend on the rows beside it.
template <Term Kind, typename T>
void product(const Product<T>& p) {
  constexpr Index panel_columns = panel_vectors * Vector<T>::lanes;
  // A slice of a narrow panel stays in the first-level cache, and of a wide one in the second.
  constexpr Index depth_step = panel_vectors * vector_bytes <= 64 ? max_depth_step / 2 : max_depth_step;
  constexpr decltype(&multiply_panel<Kind, 1, T>) by_count[panel_rows] = {
      multiply_panel<Kind, 1, T>, multiply_panel<Kind, 2, T>, multiply_panel<Kind, 3, T>,
      multiply_panel<Kind, 4, T>, multiply_panel<Kind, 5, T>, multiply_panel<Kind, 6, T>};
  for (Index start = 0; start < p.depth; start += depth_step) {
    const Index depth = lesser(depth_step, p.depth - start);
    for (Index column = 0; column < p.columns; column += panel_columns) {
      const T* panel = p.right + column * p.depth + start * panel_columns;
      for (Index row = 0; row < p.rows; row += panel_rows) {
        by_count[lesser<Index>(panel_rows, p.rows - row) - 1](p.left + row * p.left_stride + start, p.left_stride,
                                                              panel, depth, p.out + row * p.out_stride + column,
                                                              p.out_stride, start > 0);
      }
    }
  }
}

template <typename T>
void any_product(Term term, const Product<T>& p) {
  with_term(term, [&](auto kind) { product<decltype(kind)::value>(p); });
}

/// Four rows against `Count` vectors, so that each load serves several products. Short of four, the last row repeats.
template <int Count, typename T>
void dot_block(const Rows<T> rows, const Rows<T> vectors, T* out, Index stride) {
  using V = Vector<T>;
  const Index length = rows.length;
  for (Index first = 0; first < rows.count; first += 4) {
    const T* group[4];
    LBPCORE_UNROLL
    for (int r = 0; r < 4; ++r) group[r] = rows.data + lesser(first + r, rows.count - 1) * rows.stride;
    V sums[Count][4] = {};
    const auto add = [&](const auto& load) LBPCORE_INLINE_LAMBDA {
      V values[Count];
      LBPCORE_UNROLL
      for (int v = 0; v < Count; ++v) values[v] = load(vectors.data + v * vectors.stride);
      LBPCORE_UNROLL
      for (int r = 0; r < 4; ++r) {
        const V row = load(group[r]);
        LBPCORE_UNROLL
        for (int v = 0; v < Count; ++v) sums[v][r] = multiply_add(row, values[v], sums[v][r]);
      }
    };
    for (Index i = 0; i + V::lanes <= length; i += V::lanes) add([&](const T* row) { return V::load(row + i); });
    if (length % V::lanes != 0) add([&](const T* row) { return load_tail(row, length); });
    LBPCORE_UNROLL
    for (int v = 0; v < Count; ++v) {
      LBPCORE_UNROLL
      for (int r = 3; r >= 0; --r) out[v * stride + lesser(first + r, rows.count - 1)] = sums[v][r].sum();
    }
  }
}

template <typename T>
void dot_pairs(const Rows<T>& rows, const Rows<T>& vectors, T* out, Index stride) {
  constexpr decltype(&dot_block<1, T>) by_count[] = {dot_block<1, T>, dot_block<2, T>, dot_block<3, T>};
  for (Index first = 0; first < vectors.count; first += 3) {
    const Index count = lesser<Index>(3, vectors.count - first);
    by_count[count - 1](rows, part_of(vectors, first, count), out + first * stride, stride);
  }
}

template <typename T>
T quantise(const T* values, T norm, std::int32_t* pairs, Index count) {
  constexpr Index run = 256;
  constexpr T rounder = T{1.5} / epsilon<T>;  // Adding it leaves no bits for a fraction.
  constexpr T limit = quantum_scale;
  const T factor = norm > 0 ? limit / norm : 0;
  T squares = 0;
  for (Index start = 0; start < count; start += run) {
    const Index length = lesser(run, count - start);
    std::int16_t quanta[run + 1];
    T errors[run];
    for (Index i = 0; i < length; ++i) {
      const T exact = values[start + i] * factor;
      const int rounded = static_cast<int>((exact + rounder) - rounder);
      quanta[i] = static_cast<std::int16_t>(greater(-quantum_scale, lesser(quantum_scale, rounded)));
      errors[i] = exact - static_cast<T>(quanta[i]);
    }
    quanta[length] = 0;
    std::memcpy(pairs + start / 2, quanta, (length + 1) / 2 * sizeof(std::int32_t));
    squares += dot(errors, errors, length);
  }
  return root(squares) / limit;
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
