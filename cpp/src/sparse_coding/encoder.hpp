/// `sparse_encode` in its stages, for callers that code the same signals many times.
#pragma once

#include "lbpcore/sparse_coding.hpp"
#include "sparse_coding/signal_tile.hpp"

namespace lbpcore {

constexpr double max_automatic_gram_bytes = 1 << 30;

/// How signals of one shape are coded by dictionaries of one shape.
template <typename Scalar>
class Encoder {
 public:
  /// Checks the shapes and options. It reads no data.
  Encoder(MatrixView<const Scalar> signals, MatrixView<const Scalar> dictionary, const PursuitOptions& options,
          const Job& job);

  /// The memory that `encode` needs, with its result.
  double bytes() const { return bytes_; }

  /// `norms` holds the signals' norms. Each coded signal adds `progress_unit` to the job's progress.
  SparseCodes<Scalar> encode(const Buffer<double>& norms, MatrixView<const Scalar> dictionary, Job& job,
                             Index progress_unit) const;

 private:
  MatrixView<const Scalar> signals_;
  PursuitLimits limits_;
  bool use_gram_;
  bool in_place_;  ///< A few signals make one tile, and its threads share the atoms where they lie.
  Index tile_size_;
  double bytes_;
};

/// out += sign * the signal that row `signal` of `codes` stands for.
template <typename Scalar>
void add_decoded(const SparseCodes<Scalar>& codes, Index signal, MatrixView<const Scalar> dictionary, Scalar sign,
                 Scalar* out) {
  const Index start = codes.starts[signal];
  real_kernels<Scalar>().add_rows(pick_rows(dictionary, codes.atoms.data() + start, codes.starts[signal + 1] - start),
                                  codes.coefficients.data() + start, sign, out);
}

}  // namespace lbpcore
