/// Extrapolates K-SVD's steps.
///
/// Samples choose the atoms that already suit them, so a sweep moves each atom only a little, and the next sweep
/// moves it the same way. Starting each iteration further along that way about halves the iterations needed.
#pragma once

#include <algorithm>

#include "lbpcore/ksvd.hpp"
#include "linalg/packed_matrix.hpp"

namespace lbpcore {

template <typename Scalar>
class Momentum {
 public:
  explicit Momentum(KsvdResult<Scalar>& fit) : ahead_(fit.ahead), strength_(fit.momentum) {}

  /// Whether the current iteration began from an extrapolation.
  bool active() const { return ahead_.rows > 0; }

  /// The error rose: begin the next iteration plainly, and go less far after that.
  void overshot() {
    ahead_ = {};
    strength_ /= 2;
  }

  /// An iteration has led from `previous`, by way of any extrapolation, to `latest`.
  void step(const Matrix<Scalar>& previous, const Matrix<Scalar>& latest) {
    if (!active()) ahead_ = copy_of(previous.view());
    strength_ = std::min(1.0, strength_ * 1.1);
    for (Index atom = 0; atom < latest.rows; ++atom) {
      const Scalar* now = latest.row(atom);
      const Scalar* before = previous.row(atom);
      Scalar* ahead = ahead_.row(atom);
      Scalar cosine = 0;
      real_kernels<Scalar>().dot_rows({now, 0, latest.cols, nullptr, 1}, ahead, &cosine);
      const Scalar reach = cosine > min_cosine ? static_cast<Scalar>(strength_) : 0;
      for (Index i = 0; i < latest.cols; ++i) {
        ahead[i] = now[i] + reach * ((now[i] - ahead[i]) + inertia * (now[i] - before[i]));
      }
      normalise(ahead, latest.cols);
    }
  }

  /// A new atom has no motion to continue.
  void forget(Index atom, const Matrix<Scalar>& latest) {
    if (active()) std::copy_n(latest.row(atom), latest.cols, ahead_.row(atom));
  }

 private:
  static constexpr Scalar inertia = Scalar(0.65);
  static constexpr Scalar min_cosine = Scalar(0.5);  ///< An atom that turned further than this has jumped.

  Matrix<Scalar>& ahead_;
  double& strength_;
};

}  // namespace lbpcore
