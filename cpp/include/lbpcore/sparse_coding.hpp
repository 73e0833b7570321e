/// Sparse coding by orthogonal matching pursuit. `Scalar` is float or double.
#pragma once

#include <cstdint>
#include <optional>

#include "lbpcore/containers.hpp"
#include "lbpcore/execution.hpp"
#include "lbpcore/views.hpp"

namespace lbpcore {

/// Which atom a pursuit takes next.
enum class Selection : std::uint8_t {
  correlation,  ///< The one at the smallest angle to the residual: plain OMP.
  residual,     ///< The one that lowers the error most: order-recursive matching pursuit.
};

/// Whether to compute the products of all pairs of atoms first. That pays for all but a few signals.
enum class Gram : std::uint8_t {
  automatic,  ///< When it saves work and takes at most 1 GiB.
  always,
  never,
};

/// At least one of the two limits is needed.
struct PursuitOptions {
  std::optional<Index> max_nonzero;  ///< Stop after this many atoms.
  std::optional<double> max_error;   ///< Stop once the residual's L2 norm is at most this.
  Selection selection = Selection::correlation;
  Gram gram = Gram::automatic;
  Execution execution;
};

/// Compressed sparse rows: signal i has entries `starts[i]` to `starts[i + 1]`, by ascending atom.
template <typename Scalar>
struct SparseCodes {
  Index atom_count = 0;
  Buffer<Index> starts;
  Buffer<std::int32_t> atoms;
  Buffer<Scalar> coefficients;

  Index signal_count() const { return starts.size() - 1; }
};

/// Approximates each row of `signals` by a few rows of `dictionary`.
///
/// Atoms may have any norm. Ties go to the lower index. A pursuit also ends when no atom can lower the
/// error by more than rounding. Progress counts signals.
template <typename Scalar>
SparseCodes<Scalar> sparse_encode(MatrixView<const Scalar> signals, MatrixView<const Scalar> dictionary,
                                  const PursuitOptions& options);

/// The signals that `codes` stand for: codes times dictionary.
template <typename Scalar>
Matrix<Scalar> sparse_decode(const SparseCodes<Scalar>& codes, MatrixView<const Scalar> dictionary,
                             const Execution& execution = {});

}  // namespace lbpcore
