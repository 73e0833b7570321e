/// Pursuits that need one product with the dictionary for each signal, and then only the Gram matrix.
#pragma once

#include <vector>

#include "sparse_coding/signal_tile.hpp"
#include "sparse_coding/unit_atoms.hpp"
#include "support/quantised.hpp"

namespace lbpcore {

/// A pursuit recomputes in full precision every screened correlation that is within the rounding bound of the best.
template <typename Scalar>
using Screen = QuantisedRows<Scalar>;

/// One thread's working memory.
template <typename Scalar>
class GramCoder {
  using Signal = typename SignalTile<Scalar>::Signal;

 public:
  /// `screen` may be null.
  GramCoder(const UnitAtoms<Scalar>& atoms, MatrixView<const Scalar> gram, const Screen<Scalar>* screen,
            const PursuitLimits& limits, Index capacity);

  static double bytes(Index padded, const PursuitLimits& limits, Index capacity);

  /// Codes the tile, and returns those of its signals that need more precision than the Gram matrix has.
  std::vector<Signal*> code(SignalTile<Scalar>& tile, Job& job);

  /// How many screened correlations were recomputed so far.
  Index rechecks() const { return rechecks_; }

 private:
  void correlate(SignalTile<Scalar>& tile);
  /// Row `row` of the tile, ready for the kernel.
  kernels::GramSignal<Scalar> prepare(const Signal& signal, Index row);

  const UnitAtoms<Scalar>& atoms_;
  const Screen<Scalar>* screen_;
  PaddedMatrix<Scalar> correlations_;
  PaddedMatrix<std::int32_t> quanta_;
  PaddedMatrix<std::int32_t> quantised_correlations_;
  std::vector<Scalar> rounding_errors_;
  std::vector<Buffer<Scalar>> scratch_;
  kernels::GramProblem<Scalar> problem_;
  Index rechecks_ = 0;
};

}  // namespace lbpcore
