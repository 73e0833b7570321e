/// Dictionary learning by K-SVD. `Scalar` is float or double.
#pragma once

#include <cstdint>
#include <vector>

#include "lbpcore/containers.hpp"
#include "lbpcore/sparse_coding.hpp"

namespace lbpcore {

/// How an atom and its coefficients are refitted to the samples that use it.
enum class AtomUpdate : std::uint8_t {
  approximate,  ///< One step of the power method.
  exact,        ///< The best rank-1 fit.
};

/// What the first atoms are, unless they are given.
enum class FirstAtoms : std::uint8_t {
  residuals,  ///< A quarter are samples, and the rest are what those leave of other samples. It converges sooner.
  samples,    ///< All are samples.
};

struct KsvdOptions {
  /// How samples are coded. Its `execution` governs the whole fit, and progress counts iterations.
  PursuitOptions pursuit;
  Index max_iterations = 20;
  /// Stop once an iteration changes the error by less than this fraction of it. 0 never stops early.
  double tolerance = 0;
  AtomUpdate update = AtomUpdate::approximate;
  FirstAtoms start = FirstAtoms::residuals;
  /// Begin each iteration after the second from atoms moved further along their last step. If the error then
  /// rises, that iteration is discarded. It is not used with `max_error`, under which the error does not fall.
  bool momentum = true;
  std::uint64_t seed = 0;
};

/// It holds all that a fit needs to go on, and then end with the bytes of one that never stopped.
template <typename Scalar>
struct KsvdResult {
  Matrix<Scalar> dictionary;   ///< Unit-norm atoms.
  std::vector<double> errors;  ///< The RMSE over all entries of the samples, after each iteration.
  bool converged = false;      ///< Whether `tolerance` ended the fit.
  Matrix<Scalar> ahead;        ///< The atoms as momentum has moved them, or no rows.
  double momentum = 1;         ///< How far it moves them.

  /// The atoms that the next iteration codes with.
  MatrixView<const Scalar> next_atoms() const { return (ahead.rows > 0 ? ahead : dictionary).view(); }
};

/// Learns a dictionary from the rows of `samples`, beginning with the atoms in `start`, of any norm.
///
/// An iteration codes every sample, refits each atom in turn, and then replaces unused and duplicate atoms
/// by the worst-fitted samples. The samples are not copied, and their errors are never stored as a matrix.
template <typename Scalar>
KsvdResult<Scalar> ksvd(MatrixView<const Scalar> samples, MatrixView<const Scalar> start, const KsvdOptions& options);

/// The same, beginning with `atom_count` atoms made from samples drawn at random.
template <typename Scalar>
KsvdResult<Scalar> ksvd(MatrixView<const Scalar> samples, Index atom_count, const KsvdOptions& options);

/// What `ksvd` needs, and what a streamed fit does. Without `max_nonzero`, a sample is taken to use 32 atoms.
MemoryNeeds ksvd_memory(const SampleShape& samples, Index atom_count, std::optional<Index> max_nonzero);

/// A fit before its first iteration. If `start` has data, those are its atoms. Otherwise as many as `start` has rows
/// are made from `samples`, which may be a random part of all.
template <typename Scalar>
KsvdResult<Scalar> start_ksvd(MatrixView<const Scalar> samples, MatrixView<const Scalar> start,
                              const KsvdOptions& options);

/// Goes on with a fit until it has had `options.max_iterations` in all.
template <typename Scalar>
void resume_ksvd(MatrixView<const Scalar> samples, KsvdResult<Scalar>& fit, const KsvdOptions& options);

}  // namespace lbpcore
