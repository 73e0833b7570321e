/// Rows as directions of 16-bit integers, whose products run at twice the speed of floats. They only screen: what
/// the bound on their rounding does not rule out is computed in full precision.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "linalg/packed_matrix.hpp"
#include "support/check.hpp"

namespace lbpcore {

/// By Cauchy-Schwarz, unit vectors moved by a and b change their product by at most this.
template <typename Scalar>
Scalar cosine_error(Scalar a, Scalar b) {
  return a + b + a * b + 8 * std::numeric_limits<Scalar>::epsilon();
}

/// The relative rounding error of a sum over the features.
template <typename Scalar>
Scalar sum_slack(Index features) {
  return static_cast<Scalar>(std::min<Index>(features + 16, 1 << 20)) * std::numeric_limits<Scalar>::epsilon();
}

/// Squared distances between these rows would leave the range of their type.
struct OutOfRange : std::invalid_argument {
  OutOfRange() : std::invalid_argument("squared distances could overflow; scale the values down") {}
};

/// Quantises rows, as seen from `origin`. Each thread needs its own.
template <typename Scalar>
class Quantiser {
 public:
  Quantiser(const Scalar* origin, Index length) : origin_(origin), offset_(length) {}

  /// Writes the row's direction from `share` times the origin as pairs of 16-bit integers, and returns its distance.
  Scalar operator()(const Scalar* row, std::int32_t* pairs, Scalar share = 1) {
    using Limits = std::numeric_limits<Scalar>;
    const Index length = offset_.size();
    kernels_.subtract(row, origin_, share, offset_.data(), length);
    const double norm = kernels_.norm(offset_.data(), length);
    if (!(norm < std::sqrt(Limits::max()) / 4)) throw OutOfRange();
    // A row this close to the origin adds nothing that a sum of squares can hold.
    const Scalar kept = norm > Limits::min() * 65536 ? static_cast<Scalar>(norm) : 0;
    error_ = std::max(error_, kernels_.quantise(offset_.data(), kept, pairs, length));
    return kept;
  }

  /// The furthest that rounding has moved a direction.
  Scalar error() const { return error_; }

 private:
  const kernels::RealKernels<Scalar>& kernels_ = real_kernels<Scalar>();
  const Scalar* origin_;
  Buffer<Scalar> offset_;
  Scalar error_ = 0;
};

/// The directions of many rows, packed for products.
template <typename Scalar>
struct QuantisedRows {
  /// `shares` has one for each row, as `Quantiser` takes it, or is null.
  QuantisedRows(MatrixView<const Scalar> rows, const Scalar* origin, Job& job, const Scalar* shares = nullptr)
      : packed(rows.rows, divide_up(rows.cols, 2)), norms(packed.padded()) {
    constexpr Index block = kernels::max_lanes;
    std::vector<Scalar> errors(packed.padded() / block);
    job.for_each_range(errors.size(), 4 * block * rows.cols, [&](Index first, Index end) {
      Quantiser<Scalar> quantiser(origin, rows.cols);
      PaddedMatrix<std::int32_t> pairs(block, divide_up(rows.cols, 2));
      for (Index start = first * block; start < end * block; start += block) {
        const Index count = std::min(block, rows.rows - start);
        for (Index row = start; row < start + count; ++row)
          norms[row] = quantiser(rows.row(row), pairs.row(row - start), shares != nullptr ? shares[row] : 1);
        packed.pack(start, row_range(pairs.view(), 0, count));
      }
      errors[first] = quantiser.error();
    });
    error = *std::max_element(errors.begin(), errors.end());
  }

  PackedMatrix<std::int32_t> packed;
  std::vector<Scalar> norms;
  Scalar error;  ///< As `Quantiser::error`.
};

}  // namespace lbpcore
