#include "ksvd/atom_update.hpp"

#include <Eigen/Eigenvalues>
#include <limits>
#include <utility>

#include "ksvd/atom_error.hpp"
#include "support/cpu.hpp"

namespace lbpcore {
namespace {

/// Finds the leading right singular vector of an `AtomError` by the Lanczos method on E^T E, with full
/// reorthogonalisation. The current atom is nearly the answer, so a few steps reach rounding level.
template <typename Scalar>
class Lanczos {
 public:
  explicit Lanczos(Index length) : length_(length), basis_((max_steps + 1) * length), overlaps_(max_steps) {}

  /// Improves `direction`, which has norm 1. `weights` has room for the selected samples. Returns whether it
  /// has converged.
  bool improve(AtomError<Scalar>& error, std::vector<Scalar>& weights, Scalar* direction) {
    const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
    std::copy_n(direction, length_, basis_.data());
    Eigen::VectorXd diagonal(max_steps);
    Eigen::VectorXd off_diagonal(max_steps);
    double unit = 0;  // Of E, whose square could overflow.
    bool converged = false;
    Index steps = 0;
    while (!converged && steps < max_steps) {
      Scalar* next = &basis_[(steps + 1) * length_];
      error.multiply(next - length_, weights.data());
      const double gain = normalise(weights.data(), weights.size());
      if (steps == 0) unit = gain;
      if (unit == 0) return true;
      error.multiply_transposed(weights.data(), next);
      const kernels::Rows<Scalar> known{basis_.data(), length_, length_, nullptr, steps + 1};
      for (int pass = 0; pass < 2; ++pass) {
        kernels.dot_rows(known, next, overlaps_.data());
        kernels.add_rows(known, overlaps_.data(), -1, next);
      }
      diagonal[steps] = (gain / unit) * (gain / unit);
      off_diagonal[steps] = (gain / unit) * (normalise(next, length_) / unit);
      ++steps;
      solver_.computeFromTridiagonal(diagonal.head(steps), off_diagonal.head(steps - 1));
      const double misfit = std::abs(off_diagonal[steps - 1] * solver_.eigenvectors()(steps - 1, steps - 1));
      converged = misfit <= tolerance * solver_.eigenvalues()[steps - 1] || steps == length_;
    }
    for (Index i = 0; i < steps; ++i) overlaps_[i] = static_cast<Scalar>(solver_.eigenvectors()(i, steps - 1));
    std::fill_n(direction, length_, Scalar{0});
    const Scalar keep_sign = overlaps_[0] < 0 ? -1 : 1;
    kernels.add_rows({basis_.data(), length_, length_, nullptr, steps}, overlaps_.data(), keep_sign, direction);
    normalise(direction, length_);
    return converged;
  }

 private:
  static constexpr Index max_steps = 24;
  static constexpr double tolerance = 8 * std::numeric_limits<Scalar>::epsilon();

  Index length_;
  Buffer<Scalar> basis_;
  std::vector<Scalar> overlaps_;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver_;
};

}  // namespace

template <typename Scalar>
std::vector<double> update_atoms(MatrixView<const Scalar> samples, SparseCodes<Scalar>& codes,
                                 Matrix<Scalar>& dictionary, AtomUpdate update, Random& random, Job& job) {
  constexpr int max_restarts = 16;
  const Index length = samples.cols;
  const AtomUsers users(codes);
  AtomError<Scalar> error(samples, codes, dictionary.view(), job);
  Lanczos<Scalar> lanczos(update == AtomUpdate::exact ? length : 0);
  std::vector<Scalar> direction(length);
  std::vector<Scalar> weights;
  std::vector<double> strengths(dictionary.rows);
  for (Index atom = 0; atom < dictionary.rows; ++atom) {
    if (users.count(atom) == 0) continue;
    job.checkpoint();
    const Index count = users.count(atom);
    const Index* entries = &users.entries[users.starts[atom]];
    weights.resize(count);
    for (Index i = 0; i < count; ++i) weights[i] = std::exchange(codes.coefficients[entries[i]], Scalar{0});
    error.select(&users.samples[users.starts[atom]], count);

    normalise(weights.data(), count);
    if (update == AtomUpdate::exact) {
      // Some noise, lest the start be exactly orthogonal to the answer.
      const double noise = 0.1 / std::sqrt(static_cast<double>(count));
      for (Scalar& weight : weights) weight += static_cast<Scalar>(noise * random.signed_unit());
    }
    error.multiply_transposed(weights.data(), direction.data());
    if (normalise(direction.data(), length) == 0) continue;
    for (int restart = 0; update == AtomUpdate::exact && restart < max_restarts; ++restart) {
      if (lanczos.improve(error, weights, direction.data())) break;
    }
    error.multiply(direction.data(), weights.data());

    std::copy(direction.begin(), direction.end(), dictionary.row(atom));
    for (Index i = 0; i < count; ++i) codes.coefficients[entries[i]] = weights[i];
    strengths[atom] = real_kernels<Scalar>().norm(weights.data(), count);
  }
  return strengths;
}

template std::vector<double> update_atoms(MatrixView<const float>, SparseCodes<float>&, Matrix<float>&, AtomUpdate,
                                          Random&, Job&);
template std::vector<double> update_atoms(MatrixView<const double>, SparseCodes<double>&, Matrix<double>&, AtomUpdate,
                                          Random&, Job&);

}  // namespace lbpcore
