/// Pursuits that work from explicit residuals. They take a product with the dictionary at every step, but need
/// no Gram matrix and stay accurate however coherent the atoms are.
#pragma once

#include <vector>

#include "sparse_coding/signal_tile.hpp"
#include "sparse_coding/unit_atoms.hpp"

namespace lbpcore {

/// One thread's working memory.
template <typename Scalar>
class ResidualCoder {
  using Signal = typename SignalTile<Scalar>::Signal;

 public:
  ResidualCoder(const UnitAtoms<Scalar>& atoms, const PursuitLimits& limits) : atoms_(atoms), limits_(limits) {}

  static double bytes(Index padded, Index length, const PursuitLimits& limits);

  /// Codes the signals, in groups that share each product. Atoms that a signal already has are kept, and their
  /// coefficients recomputed.
  void code(const std::vector<Signal*>& signals, Job& job);

 private:
  /// A signal's QR factorisation so far.
  struct State {
    Signal* signal;
    Index given;  ///< How many atoms it came with.
    std::vector<Scalar> residual;
    double norm;  ///< Of the residual.
    std::vector<Scalar> correlations;
    double correlated_norm;          ///< Of the residual when those were last computed from it.
    bool coherent;                   ///< An atom near the span has led, so they are computed at every step.
    std::vector<Scalar> basis;       ///< The chosen atoms, orthonormalised, as rows.
    std::vector<Scalar> factor;      ///< As `RealKernels::solve` takes it.
    std::vector<Scalar> components;  ///< The signal's coordinates in `basis`.
    std::vector<Scalar> remaining;   ///< For the residual rule: each atom's squared distance from the span.
  };

  static Index group_size(Index length, const PursuitLimits& limits);
  void code_group(std::vector<State>& active, Job& job);
  /// Adds `atom` if it helps. Returns whether the pursuit goes on.
  bool extend(State& state, Index atom);
  /// Removes from `vector` its part in the span of the first `count` rows of `basis`, and adds that part's
  /// coordinates to `coordinates`.
  void project_out(const Scalar* basis, Index count, Scalar* vector, Scalar* coordinates);

  const UnitAtoms<Scalar>& atoms_;
  PursuitLimits limits_;
  std::vector<Scalar> overlaps_;
};

}  // namespace lbpcore
