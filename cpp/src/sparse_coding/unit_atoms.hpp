/// A dictionary made ready for products: its atoms scaled to norm 1, or left at 0, and packed.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "linalg/packed_matrix.hpp"

namespace lbpcore {

template <typename Scalar>
class UnitAtoms {
 public:
  /// `in_place` copies nothing if the norms allow. Such atoms have no Gram matrix, and only one thread may use them.
  UnitAtoms(MatrixView<const Scalar> dictionary, Job& job, bool in_place = false);

  /// The memory that one takes, for a dictionary of this shape.
  static double bytes(Index count, Index length);

  /// In place, they are not scaled.
  MatrixView<const Scalar> view() const { return rows_; }
  Index padded() const { return round_up(rows_.rows, kernels::max_lanes); }
  void copy(Index atom, Scalar* out) const;
  /// Each row of `out` gets a vector's products with the unit atoms, and zeros up to `padded()`. It may have
  /// fewer columns, by multiples of `kernels::max_lanes`, unless the atoms are in place.
  void correlate(MatrixView<const Scalar> vectors, MatrixView<Scalar> out) const;
  /// The atom's norm as it was given.
  double norm(Index atom) const { return norms_[atom]; }

  /// Calls `body(first, cosines)` in parallel for bands of atoms. `cosines` has a row for each atom from `first`,
  /// and columns at least up to the band's last atom.
  void for_each_gram_band(Job& job, const std::function<void(Index, MatrixView<const Scalar>)>& body) const;

  /// The cosines of all pairs, with zeros in the columns from the last atom to `padded()`.
  PaddedMatrix<Scalar> gram(Job& job) const;

 private:
  Job& job_;
  Buffer<double> norms_;
  MatrixView<const Scalar> rows_;
  std::vector<Scalar> scales_;  ///< In place, the norms' reciprocals.
  PaddedMatrix<Scalar> atoms_;
  std::optional<PackedMatrix<Scalar>> packed_;
};

}  // namespace lbpcore
