/// The hot loops, as one table of functions for each instruction set.
///
/// Only pointers and plain structs cross this boundary. An inline function that a kernel shared with other
/// code could be compiled with the kernel's instructions and then run on a CPU that lacks them.
#pragma once

#include <cstdint>

#include "lbpcore/pattern.hpp"
#include "lbpcore/views.hpp"

namespace lbpcore::kernels {

/// Every level's vectors of pixels, panels of columns and groups of atoms divide this, so arrays are padded to it.
constexpr Index max_lanes = 64;

/// A rectangle of pixels whose neighbours can all be read, as can whole vectors at the end of each row.
template <typename Pixel>
struct Pixels {
  const Pixel* data;
  Index stride;
  Index height;
  Index width;
  /// The same rectangle in the image, of which `data` may be a copy. The row that is `lookahead` below the one
  /// being coded is prefetched.
  const Pixel* source;
  Index source_stride;
  Index lookahead;
};

template <typename Pixel>
struct LbpTile {
  Pixels<Pixel> pixels;
  const Offset* offsets;  ///< Most significant bit first.
  int bits;
  Offset reach;
  void* codes;  ///< Of the smallest unsigned type that has `bits` bits.
  Index code_stride;
};

template <typename Pixel>
struct PixelKernels {
  void (*code_tile)(const LbpTile<Pixel>& tile);
};

/// Some rows of a matrix: those in `indices`, or the first `count` where it is null.
template <typename T>
struct Rows {
  const T* data;
  Index stride;
  Index length;
  const std::int32_t* indices;
  Index count;
};

/// out = left * right^T. `right` is packed: panels of `panel_bytes / sizeof(T)` of its rows, each transposed.
template <typename T>
struct Product {
  const T* left;
  Index left_stride;
  Index rows;
  Index depth;
  const T* right;
  Index columns;  ///< A whole number of panels.
  T* out;
  Index out_stride;
};

/// Quantised unit vectors are multiplied by this. Their products then fit 32 bits, by Cauchy-Schwarz.
constexpr int quantum_scale = 32767;

/// The dictionary and working memory of pursuits that use the Gram matrix. Arrays by atom have `padded` entries, and
/// those past the last atom are 0 in `gram`.
template <typename T>
struct GramProblem {
  Rows<T> atoms;  ///< Of norm 1 or 0.
  const T* gram;
  Index gram_stride;
  Index padded;
  Index max_nonzero;
  bool by_residual;

  T* projections;  ///< (max_nonzero | 1) * padded.
  T* remaining;    ///< padded.
  T* margins;      ///< padded.
  T* factor;       ///< max_nonzero * (max_nonzero + 1) / 2.
  T* components;   ///< max_nonzero.
  T* residual;     ///< atoms.length.
};

/// One signal, scaled to a norm near 1, and its code.
template <typename T>
struct GramSignal {
  const T* values;
  T norm;
  T max_error;
  T* correlations;  ///< With each atom. Overwritten.
  T margin;         ///< The most that a correlation is off by, or 0 if they are in full precision.

  std::int32_t* support;
  T* coefficients;
};

struct GramOutcome {
  Index nonzero;
  Index rechecks;  ///< Correlations that were recomputed in full precision.
  bool reliable;   ///< False if rounding in the Gram matrix could have spoilt the result.
};

template <typename T>
struct RealKernels {
  bool (*contains_nan)(const Rows<T>& rows);
  /// The L2 norm, without overflow or underflow. Not finite if a value is not.
  double (*norm)(const T* values, Index count);
  /// out = values / divisor, which is exact for a power of two. `out` may be `values`.
  void (*divide)(const T* values, double divisor, T* out, Index count);
  /// out[i] = rows[i] . vector
  void (*dot_rows)(const Rows<T>& rows, const T* vector, T* out);
  /// out += sign * sum of weights[i] * rows[i]
  void (*add_rows)(const Rows<T>& rows, const T* weights, T sign, T* out);
  void (*product)(const Product<T>& product);

  /// Rounds values * quantum_scale / norm into pairs of 16-bit integers. Returns the error's norm over `norm`.
  T (*quantise)(const T* values, T norm, std::int32_t* pairs, Index count);
  /// out = factor * values
  void (*dequantise)(const std::int32_t* values, T factor, T* out, Index count);

  /// The first atom with the largest |correlation|, or correlation^2 / remaining where that is not null.
  Index (*best_atom)(const T* correlations, const T* remaining, Index padded);
  /// Solves factor^T * coefficients = components. `factor` is a lower triangle packed by rows, with the
  /// reciprocals on its diagonal.
  void (*solve)(const T* factor, const T* components, T* coefficients, Index count);
  GramOutcome (*pursue)(const GramProblem<T>& problem, const GramSignal<T>& signal);
};

struct Table : PixelKernels<std::uint8_t>,
               PixelKernels<std::uint16_t>,
               PixelKernels<float>,
               PixelKernels<double>,
               RealKernels<float>,
               RealKernels<double> {
  Index panel_bytes;
  /// The product of matrices whose entries are pairs of 16-bit integers.
  void (*quantised_product)(const Product<std::int32_t>& product);
};

namespace baseline {
extern const Table table;
}
namespace avx2 {
extern const Table table;
}
namespace avx512 {
extern const Table table;
}

}  // namespace lbpcore::kernels
