/// A few signals that are coded together, and their codes so far.
#pragma once

#include <cmath>
#include <vector>

#include "linalg/packed_matrix.hpp"

namespace lbpcore {

/// The limits of a pursuit, with the defaults filled in.
struct PursuitLimits {
  Index max_nonzero;
  double max_error;
  bool by_residual;
};

template <typename Scalar>
class SignalTile {
 public:
  /// A signal divided by a power of two that brings its norm near 1. That is exact, and its squares can then
  /// neither overflow nor vanish.
  struct Signal {
    const Scalar* values;
    double scale;
    Scalar norm;
    Scalar max_error;
    Index nonzero;
    std::int32_t* support;
    Scalar* coefficients;  ///< Of unit atoms, for the scaled signal.

    bool needs_atoms() const { return norm > max_error; }
  };

  SignalTile(Index capacity, Index length, const PursuitLimits& limits)
      : limits_(limits),
        values_(capacity, length),
        support_(capacity * limits.max_nonzero),
        coefficients_(capacity * limits.max_nonzero) {
    signals_.reserve(capacity);
  }

  /// Takes every `step`-th of the rows from `first`, `count` in all.
  void load(MatrixView<const Scalar> rows, const Buffer<double>& norms, Index first, Index count, Index step = 1) {
    signals_.clear();
    const auto divide = real_kernels<Scalar>().divide;
    for (Index i = 0; i < count; ++i) {
      const double norm = norms[first + i * step];
      int exponent = 0;
      const double fraction = 2 * std::frexp(norm, &exponent);
      const double scale = norm > 0 ? norm / fraction : 1;
      divide(rows.row(first + i * step), scale, values_.row(i), rows.cols);
      signals_.push_back({values_.row(i), scale, static_cast<Scalar>(fraction),
                          static_cast<Scalar>(std::min(limits_.max_error / scale, 2.0)), 0,
                          &support_[i * limits_.max_nonzero], &coefficients_[i * limits_.max_nonzero]});
    }
  }

  std::vector<Signal>& signals() { return signals_; }
  MatrixView<const Scalar> values() const { return row_range(values_.view(), 0, signals_.size()); }

 private:
  PursuitLimits limits_;
  PaddedMatrix<Scalar> values_;
  Buffer<std::int32_t> support_;
  Buffer<Scalar> coefficients_;
  std::vector<Signal> signals_;
};

}  // namespace lbpcore
