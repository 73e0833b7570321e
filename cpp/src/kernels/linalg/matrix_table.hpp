/// The kernels for rows of real numbers.
#pragma once

#include "kernels/arguments.hpp"

namespace lbpcore::kernels {

/// What a pair of rows sums over its features.
enum class Term : std::uint8_t { product, squared_difference, absolute_difference, chi_square, minimum };

/// The most terms that a product adds one after another, which bounds its rounding error.
constexpr Index max_depth_step = 512;

/// out = left * right^T. `right` is packed: panels of `panel_bytes / sizeof(T)` of its rows, each transposed.
template <typename T>
struct Product {
  const T* left;
  Index left_stride;
  Index rows;
  Index depth;
  const T* right;
  Index columns;  ///< Rounded up to whole panels.
  T* out;
  Index out_stride;
};

/// Quantised unit vectors are multiplied by this. Their products then fit 32 bits, by Cauchy-Schwarz.
constexpr int quantum_scale = 32767;
template <typename T>
constexpr T product_unit = static_cast<T>(1.0 / quantum_scale / quantum_scale);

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

/// A signal's correlation with atom k is about share * shares[k] + rest * rests[k] * product_unit * products[k].
template <typename T>
struct Screened {
  const std::int32_t* products;
  const T* shares;
  const T* rests;
  T share;
  T rest;
  T error;  ///< It is off by at most rest * rests[k] * error,
  T slack;  ///< and this times the signal's norm.
};

/// One signal, scaled to a norm near 1, and its code.
template <typename T>
struct GramSignal {
  const T* values;
  T norm;
  T max_error;
  T* correlations;              ///< With each atom. Overwritten.
  const Screened<T>* screened;  ///< If not null, it gives the correlations.

  std::int32_t* support;
  T* coefficients;
};

struct GramOutcome {
  Index nonzero;
  Index rechecks;  ///< Correlations that were recomputed in full precision.
  bool reliable;   ///< False if rounding in the Gram matrix could have spoilt the result.
};

/// A pair is close if its squared distance is at most this share of its two squared norms.
template <typename T>
constexpr T close_share = T(1) / 8;

/// One row's sums of terms with some others. The arrays have room for a whole number of vectors.
template <typename T>
struct DistanceSums {
  Term term;
  const T* sums;
  Index count;
  /// For Euclidean distances from products, the row's squared norm and the others'. Close pairs then come to 0, and so
  /// do those out of range.
  T square;
  const T* squares;
  T least;
};

constexpr Index cut_segments = 2048;
constexpr Index cut_window = 16;

/// Sorted cuts for scores from -1 to 1. That range has `cut_segments` equal segments, each of equal buckets.
template <typename T>
struct CutTable {
  const std::int32_t* firsts;  ///< Each segment's first bucket, and then the number of buckets.
  const std::int32_t* starts;  ///< For each bucket, the last cut of those before it, or cut 0.
  const T* cuts;               ///< The first is below every score, and `cut_window` infinities follow the last.
};

template <typename T>
struct RealKernels {
  bool (*contains_nan)(const Rows<T>& rows, bool or_infinity);
  /// The L2 norm, without overflow or underflow. Not finite if a value is not.
  double (*norm)(const T* values, Index count);
  /// out = values / divisor, which is exact for a power of two. `out` may be `values`.
  void (*divide)(const T* values, double divisor, T* out, Index count);
  /// out = a - weight * b
  void (*subtract)(const T* a, const T* b, T weight, T* out, Index count);
  /// out[i * stride + r] = rows[r][i]
  void (*transpose)(const Rows<T>& rows, T* out, Index stride);
  /// out[i] = rows[i] . vector
  void (*dot_rows)(const Rows<T>& rows, const T* vector, T* out);
  /// The same for each of `vectors`, in rows of `out`. No sum depends on the others.
  void (*dot_pairs)(const Rows<T>& rows, const Rows<T>& vectors, T* out, Index stride);
  /// out += sign * sum of weights[i] * rows[i]
  void (*add_rows)(const Rows<T>& rows, const T* weights, T sign, T* out);
  /// With another term in place of each entry's products, it gives distances.
  void (*product)(Term term, const Product<T>& product);

  /// Whether every value is finite and at least 0.
  bool (*non_negative)(const Rows<T>& rows);
  /// out[i] = the sum of the terms of rows[i] and vector. For the last two terms, it returns `non_negative(rows)`.
  bool (*compare_rows)(Term term, const Rows<T>& rows, const T* vector, T* out);
  /// Writes the distances, and returns whether all are finite and at least `least`.
  bool (*finish_distances)(const DistanceSums<T>& row, T* out);
  /// out = values - their mean
  void (*centre)(const T* values, T* out, Index count);
  /// The place of the first value that is at most `bound`, or `count`.
  Index (*find_at_most)(const T* values, Index count, T bound);
  /// Lists the places of all such values, and returns their number. `count` is a multiple of 16, and `places` has 16 to
  /// spare.
  Index (*list_at_most)(const T* values, Index count, T bound, std::int32_t* places);

  /// sums += weight * (values - origin)
  void (*accumulate)(const T* values, const T* origin, double weight, double* sums, Index count);
  /// Adds the rows' offsets from `origin` to `sums`, and their squares to as many sums after those.
  void (*add_moments)(const Rows<T>& rows, const T* origin, double* sums);

  /// Rounds values * quantum_scale / norm into pairs of 16-bit integers. Returns the error's norm over `norm`.
  T (*quantise)(const T* values, T norm, std::int32_t* pairs, Index count);

  /// The first atom with the largest |correlation|, or correlation^2 / remaining where that is not null.
  Index (*best_atom)(const T* correlations, const T* remaining, Index padded);
  /// Takes a unit direction, on which the atoms have these projections, out of them and of the residual.
  void (*take_direction)(const T* projections, T component, T* correlations, T* remaining, Index padded);
  /// Solves factor^T * coefficients = components. `factor` is a lower triangle packed by rows, with the
  /// reciprocals on its diagonal.
  void (*solve)(const T* factor, const T* components, T* coefficients, Index count);
  GramOutcome (*pursue)(const GramProblem<T>& problem, const GramSignal<T>& signal);

  void (*find_buckets)(const std::int32_t* firsts, const T* scores, Index count, std::int32_t* buckets);
  /// Adds 1 to counts[2k] for each score that equals cut k, and to counts[2k + 1] for each between it and the next.
  /// Bytes stay in cache; one that wraps round adds 1 to its entry of `carries`.
  void (*count_in_cells)(const CutTable<T>& table, const T* scores, Index count, std::uint8_t* counts, Index* carries);
};

struct MatrixKernels : RealKernels<float>, RealKernels<double> {
  Index vector_bytes;
  Index panel_bytes;
  /// The product of matrices whose entries are pairs of 16-bit integers.
  void (*quantised_product)(const Product<std::int32_t>& product);
  /// `dot_rows` for rows of bytes.
  void (*dot_byte_rows)(const Rows<std::int8_t>& rows, const float* vector, float* out);
};

}  // namespace lbpcore::kernels
