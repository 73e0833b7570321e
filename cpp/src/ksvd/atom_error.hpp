/// The error that one atom has to explain, as a matrix that is multiplied with but never formed.
#pragma once

#include <vector>

#include "lbpcore/sparse_coding.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

/// The entries of some sparse codes, listed by atom.
struct AtomUsers {
  template <typename Scalar>
  explicit AtomUsers(const SparseCodes<Scalar>& codes);

  Index count(Index atom) const { return starts[atom + 1] - starts[atom]; }

  std::vector<Index> starts;
  Buffer<std::int32_t> samples;
  Buffer<Index> entries;  ///< Places in the codes' arrays.
};

/// E = Y - X D over the samples that use one atom. The caller zeroes that atom's coefficients in X.
///
/// Both products read each of those samples once, and each atom that shares one of them once. Sums are split
/// into parts by their size alone and added in order, so they do not depend on the threads.
template <typename Scalar>
class AtomError {
 public:
  AtomError(MatrixView<const Scalar> samples, const SparseCodes<Scalar>& codes, MatrixView<const Scalar> dictionary,
            Job& job);

  void select(const std::int32_t* users, Index count);

  /// direction = E^T weights
  void multiply_transposed(const Scalar* weights, Scalar* direction);

  /// weights = E direction. It follows a `multiply_transposed` with the same selection.
  void multiply(const Scalar* direction, Scalar* weights);

 private:
  /// A sample's entries in the codes.
  struct Span {
    Index first;
    Index end;
  };
  /// One atom's entry of X^T weights, and whether any selected sample uses it.
  struct Tally {
    Scalar weight;
    Scalar uses;
  };
  struct Part {
    std::vector<Scalar> direction;
    std::vector<Tally> tallies;
  };

  /// Calls `body(part, first, count)` for equal shares of `count` rows, and returns how many parts there were.
  template <typename Body>
  Index for_each_part(Index count, const Body& body);
  void gather_atoms(Index parts);

  MatrixView<const Scalar> samples_;
  const SparseCodes<Scalar>& codes_;
  MatrixView<const Scalar> dictionary_;
  Job& job_;
  const std::int32_t* users_ = nullptr;
  Index user_count_ = 0;
  std::vector<Span> spans_;
  std::vector<Part> parts_;
  std::vector<std::int32_t> atoms_;  ///< Those that share a selected sample come first.
  Index atom_count_ = 0;
  std::vector<Scalar> atom_values_;  ///< One for each of `atoms_`.
  std::vector<Scalar> overlaps_;     ///< D direction, by atom.
};

}  // namespace lbpcore
