/// The parts of an iteration that do not depend on how its atoms were refitted.
#pragma once

#include <limits>

#include "ksvd/momentum.hpp"
#include "ksvd/replacement.hpp"
#include "sparse_coding/encoder.hpp"
#include "support/check.hpp"

namespace lbpcore {

/// The norm of what `codes` leave of each sample.
template <typename Scalar>
Buffer<double> residual_norms(MatrixView<const Scalar> samples, const SparseCodes<Scalar>& codes,
                              MatrixView<const Scalar> dictionary, Job& job) {
  Buffer<double> norms(samples.rows);
  const Index cost = samples.cols * (1 + codes.atoms.size() / samples.rows);
  job.for_each_range(samples.rows, cost, [&](Index first, Index end) {
    Buffer<Scalar> residual(samples.cols);
    for (Index sample = first; sample < end; ++sample) {
      std::copy_n(samples.row(sample), samples.cols, residual.data());
      add_decoded<Scalar>(codes, sample, dictionary, -1, residual.data());
      norms[sample] = real_kernels<Scalar>().norm(residual.data(), samples.cols);
    }
  });
  return norms;
}

/// Each sample's norm, once it is clear that sums of the samples are safe.
template <typename Scalar>
Buffer<double> sample_norms(MatrixView<const Scalar> samples, Job& job) {
  constexpr Index max_samples = std::numeric_limits<std::int32_t>::max();
  require(samples.rows >= 1 && samples.rows <= max_samples, "samples (", samples, ") must have 1 to ", max_samples,
          " rows");
  Buffer<double> norms = finite_row_norms(samples, "samples", job);
  const double total_norm = real_kernels<double>().norm(norms.data(), samples.rows);
  require(total_norm < std::numeric_limits<Scalar>::max() / 65536, "samples have a norm of ", total_norm,
          ", so their sums could overflow; scale them down");
  return norms;
}

template <typename Scalar>
void check_fit(const KsvdResult<Scalar>& fit) {
  require(fit.next_atoms().rows == fit.dictionary.rows && fit.next_atoms().cols == fit.dictionary.cols,
          "the fit's two sets of atoms differ in shape");
}

/// Each iteration has random numbers of its own, so a fit need not remember them.
template <typename Scalar>
Random next_random(const KsvdResult<Scalar>& fit, const KsvdOptions& options) {
  return Random(options.seed + 1 + fit.errors.size());
}

/// Samples that may replace idle atoms, with their norms and those of their residuals.
template <typename Scalar>
struct Candidates {
  MatrixView<const Scalar> samples;
  const Buffer<double>& norms;
  const Buffer<double>& errors;
};

/// Takes the refitted `atoms`, whose RMSE is `error`, into the fit; or discards them if momentum made it rise.
template <typename Scalar>
void finish_iteration(KsvdResult<Scalar>& fit, Matrix<Scalar> atoms, double error, const std::vector<double>& strengths,
                      Candidates<Scalar> candidates, const KsvdOptions& options, Random& random, Job& job) {
  const double last_error = fit.errors.empty() ? std::numeric_limits<double>::infinity() : fit.errors.back();
  Momentum<Scalar> momentum(fit);
  if (momentum.active() && error > last_error) {
    momentum.overshot();
    fit.errors.push_back(last_error);
    return;
  }
  if (options.momentum && !options.pursuit.max_error && !fit.errors.empty()) momentum.step(fit.dictionary, atoms);
  const auto& [samples, norms, errors] = candidates;
  for (const Index atom : replace_idle_atoms(samples, norms, errors, strengths, atoms, random, job))
    momentum.forget(atom, atoms);
  fit.dictionary = std::move(atoms);
  fit.errors.push_back(error);
  fit.converged = options.tolerance > 0 && std::abs(last_error - error) <= options.tolerance * error;
}

}  // namespace lbpcore
