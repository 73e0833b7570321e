/// A dictionary made ready for products: its atoms scaled to norm 1, or left at 0, and packed.
#pragma once

#include <functional>

#include "support/packed_matrix.hpp"

namespace lbpcore {

template <typename Scalar>
class UnitAtoms {
 public:
  UnitAtoms(MatrixView<const Scalar> dictionary, Job& job);

  /// The memory that one takes, for a dictionary of this shape.
  static double bytes(Index count, Index length);

  MatrixView<const Scalar> view() const { return atoms_.view(); }
  const PackedMatrix<Scalar>& packed() const { return packed_; }
  Index padded() const { return packed_.padded(); }
  /// The atom's norm as it was given.
  double norm(Index atom) const { return norms_[atom]; }

  /// Calls `body(first, cosines)` in parallel for bands of atoms. `cosines` has a row for each atom from `first`,
  /// and columns at least up to the band's last atom.
  void for_each_gram_band(Job& job, const std::function<void(Index, MatrixView<const Scalar>)>& body) const;

  /// The cosines of all pairs, with zeros in the columns from the last atom to `padded()`.
  PaddedMatrix<Scalar> gram(Job& job) const;

 private:
  Buffer<double> norms_;
  PaddedMatrix<Scalar> atoms_;
  PackedMatrix<Scalar> packed_;
};

}  // namespace lbpcore
