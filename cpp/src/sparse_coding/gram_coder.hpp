/// Pursuits that need one product with the dictionary for each signal, and then only the Gram matrix.
#pragma once

#include <optional>
#include <vector>

#include "sparse_coding/screen.hpp"
#include "sparse_coding/signal_tile.hpp"
#include "sparse_coding/unit_atoms.hpp"

namespace lbpcore {

/// One thread's working memory.
template <typename Scalar>
class GramCoder {
  using Signal = typename SignalTile<Scalar>::Signal;

 public:
  /// With a `screen`, a pursuit recomputes in full precision each correlation that is within its bound of the best.
  GramCoder(const UnitAtoms<Scalar>& atoms, MatrixView<const Scalar> gram, const Screen<Scalar>* screen,
            const PursuitLimits& limits, Index capacity);

  static double bytes(Index padded, const PursuitLimits& limits, Index capacity);

  /// Codes the tile, and returns those of its signals that need more precision than the Gram matrix has.
  std::vector<Signal*> code(SignalTile<Scalar>& tile, Job& job);

  /// How many screened correlations were recomputed so far.
  Index rechecks() const { return rechecks_; }

 private:
  const UnitAtoms<Scalar>& atoms_;
  std::optional<typename Screen<Scalar>::Tile> screened_;
  PaddedMatrix<Scalar> correlations_;
  std::vector<Buffer<Scalar>> scratch_;
  kernels::GramProblem<Scalar> problem_;
  Index rechecks_ = 0;
};

}  // namespace lbpcore
