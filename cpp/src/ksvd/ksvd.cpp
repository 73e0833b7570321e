#include "lbpcore/ksvd.hpp"

#include <limits>

#include "ksvd/atom_update.hpp"
#include "ksvd/momentum.hpp"
#include "ksvd/replacement.hpp"
#include "ksvd/start.hpp"
#include "sparse_coding/encoder.hpp"
#include "support/check.hpp"

namespace lbpcore {
namespace {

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

/// `start` has no data if the first atoms are to be drawn from the samples.
template <typename Scalar>
KsvdResult<Scalar> fit(MatrixView<const Scalar> samples, MatrixView<const Scalar> start, const KsvdOptions& options) {
  constexpr Index max_samples = std::numeric_limits<std::int32_t>::max();
  require(samples.rows >= 1 && samples.rows <= max_samples, "samples (", samples, ") must have 1 to ", max_samples,
          " rows");
  require(options.max_iterations >= 1, "max_iter=", options.max_iterations, " must be at least 1");
  require(options.tolerance >= 0, "tol=", options.tolerance, " must be at least 0");
  Job job(options.pursuit.execution, options.max_iterations);
  const Encoder<Scalar> encoder(samples, start, options.pursuit, job);
  require_memory(
      encoder.bytes() + static_cast<double>(3 * sizeof(Scalar) * start.cols) * static_cast<double>(start.rows), "K-SVD",
      job.execution());

  const Buffer<double> norms = finite_row_norms(samples, "samples", job);
  const double total_norm = real_kernels<double>().norm(norms.data(), samples.rows);
  require(total_norm < std::numeric_limits<Scalar>::max() / 65536, "samples have a norm of ", total_norm,
          ", so their sums could overflow; scale them down");
  Random random(options.seed);
  KsvdResult<Scalar> result;
  if (start.data == nullptr) {
    result.dictionary = first_atoms(samples, norms, start.rows, options, random, job);
  } else {
    finite_row_norms(start, "init", job);
    result.dictionary = copy_of(start);
    for (Index atom = 0; atom < start.rows; ++atom) normalise(result.dictionary.row(atom), start.cols);
  }

  const double root_entries = std::sqrt(static_cast<double>(samples.rows) * static_cast<double>(samples.cols));
  const bool accelerate = options.momentum && !options.pursuit.max_error;
  Momentum<Scalar> momentum;
  for (Index iteration = 0; iteration < options.max_iterations && !result.converged; ++iteration) {
    Matrix<Scalar> atoms = momentum.start(result.dictionary);
    SparseCodes<Scalar> codes = encoder.encode(norms, atoms.view(), job, 0);
    const std::vector<double> strengths = update_atoms(samples, codes, atoms, options.update, random, job);
    const Buffer<double> errors = residual_norms(samples, codes, atoms.view(), job);
    const double error = real_kernels<double>().norm(errors.data(), samples.rows) / root_entries;
    const double last_error = iteration > 0 ? result.errors.back() : std::numeric_limits<double>::infinity();

    if (momentum.active() && error > last_error) {
      momentum.overshot();
      result.errors.push_back(last_error);
    } else {
      if (accelerate && iteration > 0) momentum.step(result.dictionary, atoms);
      for (const Index atom : replace_idle_atoms(samples, norms, errors, strengths, atoms, random, job)) {
        momentum.forget(atom, atoms);
      }
      result.dictionary = std::move(atoms);
      result.errors.push_back(error);
      result.converged = options.tolerance > 0 && std::abs(last_error - error) <= options.tolerance * error;
    }
    job.advance(1);
    job.report();
  }
  return result;
}

}  // namespace

template <typename Scalar>
KsvdResult<Scalar> ksvd(MatrixView<const Scalar> samples, MatrixView<const Scalar> start, const KsvdOptions& options) {
  require(start.data != nullptr, "start has no data");
  return fit(samples, start, options);
}

template <typename Scalar>
KsvdResult<Scalar> ksvd(MatrixView<const Scalar> samples, Index atom_count, const KsvdOptions& options) {
  require(atom_count >= 1, "n_atoms=", atom_count, " must be at least 1");
  return fit(samples, {nullptr, atom_count, samples.cols}, options);
}

template KsvdResult<float> ksvd(MatrixView<const float>, MatrixView<const float>, const KsvdOptions&);
template KsvdResult<double> ksvd(MatrixView<const double>, MatrixView<const double>, const KsvdOptions&);
template KsvdResult<float> ksvd(MatrixView<const float>, Index, const KsvdOptions&);
template KsvdResult<double> ksvd(MatrixView<const double>, Index, const KsvdOptions&);

}  // namespace lbpcore
