#include "lbpcore/streaming.hpp"

#include <numeric>

#include "ksvd/atom_error.hpp"
#include "ksvd/iteration.hpp"

namespace lbpcore {
namespace {

template <typename Scalar, typename Sum>
void check_sums(CodeSums<Sum> sums, MatrixView<const Scalar> atoms) {
  const auto [by_codes, by_samples] = sums;
  require(by_codes.rows == atoms.rows && by_codes.cols == atoms.rows && by_samples.rows == atoms.rows &&
              by_samples.cols == atoms.cols,
          "sums of ", by_codes, " and ", by_samples, " do not fit atoms of ", atoms);
}

/// The rows of X^T X without their zeros, each divided by its diagonal entry.
template <typename Scalar>
struct Overlaps {
  explicit Overlaps(MatrixView<const Scalar> sums) : starts{0} {
    for (Index atom = 0; atom < sums.rows; ++atom) {
      const Scalar* row = sums.row(atom);
      for (Index other = 0; other < sums.cols && row[atom] > 0; ++other) {
        if (row[other] == 0) continue;
        atoms.push_back(static_cast<std::int32_t>(other));
        weights.push_back(row[other] / row[atom]);
      }
      starts.push_back(static_cast<Index>(atoms.size()));
    }
  }

  std::vector<Index> starts;
  std::vector<std::int32_t> atoms;
  std::vector<Scalar> weights;
};

/// Gauss-Seidel sweeps on X^T X D = X^T Y. Returns the fall in the squared error.
///
/// Features do not affect each other, so each task takes a strip of them that stays in cache.
template <typename Scalar>
double refit(CodeSums<const Scalar> sums, Matrix<Scalar>& atoms, Job& job) {
  constexpr int sweeps = 2;
  constexpr Index width = 256 / sizeof(Scalar);
  const Overlaps<Scalar> overlaps(sums.codes_by_codes);
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  std::vector<double> gains(divide_up(atoms.cols, width));
  job.for_each(static_cast<Index>(gains.size()), [&](Index task, int /*worker*/) {
    const Index first = task * width;
    const Index length = std::min(width, atoms.cols - first);
    Matrix<Scalar> strip = copy_of<Scalar>({atoms.row(0) + first, atoms.rows, length, atoms.cols});
    Scalar step[width];
    for (Index turn = 0; turn < sweeps * atoms.rows; ++turn) {
      const Index atom = turn % atoms.rows;
      const Index start = overlaps.starts[atom];
      const double energy = sums.codes_by_codes.row(atom)[atom];
      if (energy <= 0) continue;
      kernels.divide(sums.codes_by_samples.row(atom) + first, energy, step, length);
      kernels.add_rows(pick_rows(strip.view(), &overlaps.atoms[start], overlaps.starts[atom + 1] - start),
                       &overlaps.weights[start], -1, step);
      std::transform(step, step + length, strip.row(atom), strip.row(atom), std::plus<>());
      gains[task] += energy * std::pow(kernels.norm(step, length), 2);
    }
    for (Index atom = 0; atom < atoms.rows; ++atom) std::copy_n(strip.row(atom), length, atoms.row(atom) + first);
  });
  return std::accumulate(gains.begin(), gains.end(), 0.0);
}

}  // namespace

template <typename Scalar>
Buffer<double> add_code_sums(MatrixView<const Scalar> block, MatrixView<const Scalar> atoms, CodeSums<Scalar> sums,
                             const PursuitOptions& options) {
  check_sums(sums, atoms);
  Job job(options.execution, 0);
  const Encoder<Scalar> encoder(block, atoms, options, job);
  require_memory(encoder.bytes(), "coding a block", options.execution);
  const Buffer<double> norms = sample_norms(block, job);
  const double norm = real_kernels<double>().norm(norms.data(), block.rows);
  using Limits = std::numeric_limits<Scalar>;
  require(norm == 0 || (norm < std::sqrt(Limits::max()) / 65536 && norm > std::sqrt(Limits::min()) * 65536),
          "a block of samples has a norm of ", norm, ", whose square cannot be summed; bring the values nearer to 1");
  const SparseCodes<Scalar> codes = encoder.encode(norms, atoms, job, 0);
  const AtomUsers users(codes);
  job.for_each_row(atoms.rows, atoms.cols * (1 + codes.atoms.size() / atoms.rows), [&](Index atom) {
    const std::int32_t* samples = users.samples.data() + users.starts[atom];
    std::vector<Scalar> weights(users.count(atom));
    Scalar* by_codes = sums.codes_by_codes.row(atom);
    for (Index i = 0; i < users.count(atom); ++i) {
      weights[i] = codes.coefficients[users.entries[users.starts[atom] + i]];
      for (Index entry = codes.starts[samples[i]]; entry < codes.starts[samples[i] + 1]; ++entry)
        by_codes[codes.atoms[entry]] += weights[i] * codes.coefficients[entry];
    }
    real_kernels<Scalar>().add_rows(pick_rows(block, samples, users.count(atom)), weights.data(), 1,
                                    sums.codes_by_samples.row(atom));
  });
  return residual_norms(block, codes, atoms, job);
}

template <typename Scalar>
void update_ksvd(const CodeStatistics<Scalar>& statistics, KsvdResult<Scalar>& fit, const KsvdOptions& options) {
  check_fit(fit);
  check_sums(statistics.sums, fit.next_atoms());
  const MatrixView<const Scalar> worst = statistics.worst;
  require(statistics.sample_count >= 1 && worst.cols == fit.dictionary.cols,
          "the statistics must be of some samples, with the atoms' features");
  Job job(options.pursuit.execution, 0);
  Matrix<Scalar> atoms = copy_of(fit.next_atoms());
  const double squared_error = std::max(0.0, statistics.squared_error - refit(statistics.sums, atoms, job));
  std::vector<double> strengths(atoms.rows);
  for (Index atom = 0; atom < atoms.rows; ++atom)
    strengths[atom] =
        normalise(atoms.row(atom), atoms.cols) * std::sqrt(statistics.sums.codes_by_codes.row(atom)[atom]);

  const Buffer<double> norms = finite_row_norms(worst, "worst", job);
  Buffer<double> errors(worst.rows);
  std::copy_n(statistics.worst_errors, worst.rows, errors.data());
  const double error =
      std::sqrt(squared_error / static_cast<double>(statistics.sample_count) / static_cast<double>(atoms.cols));
  Random random = next_random(fit, options);
  finish_iteration(fit, std::move(atoms), error, strengths, {worst, norms, errors}, options, random, job);
}

#define LBPCORE_INSTANTIATE(Scalar)                                                                           \
  template Buffer<double> add_code_sums(MatrixView<const Scalar>, MatrixView<const Scalar>, CodeSums<Scalar>, \
                                        const PursuitOptions&);                                               \
  template void update_ksvd(const CodeStatistics<Scalar>&, KsvdResult<Scalar>&, const KsvdOptions&);
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
