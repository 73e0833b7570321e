#include "lbpcore/ksvd.hpp"

#include "ksvd/atom_update.hpp"
#include "ksvd/iteration.hpp"
#include "ksvd/start.hpp"

namespace lbpcore {
namespace {

/// A fit whose samples are all at hand.
template <typename Scalar>
class Learner {
 public:
  /// `atoms` gives only their shape.
  Learner(MatrixView<const Scalar> samples, MatrixView<const Scalar> atoms, const KsvdOptions& options)
      : samples_(samples),
        options_(options),
        job_(options.pursuit.execution, options.max_iterations),
        encoder_(samples, checked(atoms, options), options.pursuit, job_) {
    // The encoder's own figure is the larger only for settings such as a Gram matrix that is forced.
    const SampleShape shape{samples.rows, samples.cols, sizeof(Scalar)};
    require_memory(std::max(ksvd_memory(shape, atoms.rows, options.pursuit.max_nonzero).whole, encoder_.bytes()),
                   "K-SVD", job_.execution());
    norms_ = sample_norms(samples, job_);
  }

  KsvdResult<Scalar> begin(MatrixView<const Scalar> start) {
    KsvdResult<Scalar> fit;
    if (start.data == nullptr) {
      Random random(options_.seed);
      fit.dictionary = first_atoms(samples_, norms_, start.rows, options_, random, job_);
    } else {
      finite_row_norms(start, "init", job_);
      fit.dictionary = copy_of(start);
      for (Index atom = 0; atom < start.rows; ++atom) normalise(fit.dictionary.row(atom), start.cols);
    }
    return fit;
  }

  void iterate(KsvdResult<Scalar>& fit) {
    const double root_entries = std::sqrt(static_cast<double>(samples_.rows) * static_cast<double>(samples_.cols));
    job_.advance(static_cast<Index>(fit.errors.size()));
    while (static_cast<Index>(fit.errors.size()) < options_.max_iterations && !fit.converged) {
      Random random = next_random(fit, options_);
      Matrix<Scalar> atoms = copy_of(fit.next_atoms());
      SparseCodes<Scalar> codes = encoder_.encode(norms_, atoms.view(), job_, 0);
      const std::vector<double> strengths = update_atoms(samples_, codes, atoms, options_.update, random, job_);
      const Buffer<double> errors = residual_norms(samples_, codes, atoms.view(), job_);
      const double error = real_kernels<double>().norm(errors.data(), samples_.rows) / root_entries;
      finish_iteration(fit, std::move(atoms), error, strengths, {samples_, norms_, errors}, options_, random, job_);
      job_.advance(1);
      job_.report();
    }
  }

  KsvdResult<Scalar> run(MatrixView<const Scalar> start) {
    KsvdResult<Scalar> fit = begin(start);
    iterate(fit);
    return fit;
  }

 private:
  static MatrixView<const Scalar> checked(MatrixView<const Scalar> atoms, const KsvdOptions& options) {
    require(atoms.rows >= 1, "n_atoms=", atoms.rows, " must be at least 1");
    require(options.max_iterations >= 1, "max_iter=", options.max_iterations, " must be at least 1");
    require(options.tolerance >= 0, "tol=", options.tolerance, " must be at least 0");
    return atoms;
  }

  MatrixView<const Scalar> samples_;
  const KsvdOptions& options_;
  Job job_;
  Encoder<Scalar> encoder_;
  Buffer<double> norms_;
};

}  // namespace

// A checkpoint of a streamed fit records the size of its blocks, which follows from `model` and `per_row`.
MemoryNeeds ksvd_memory(const SampleShape& samples, Index atom_count, std::optional<Index> max_nonzero) {
  constexpr Index usual_nonzero = 32;
  constexpr double index_bytes = 20;   // For each coefficient: its atom, and its entry in that atom's list of users.
  constexpr double sample_bytes = 48;  // A sample's norm, error and offsets.
  const auto scalar = static_cast<double>(samples.scalar_bytes);
  const auto atoms = static_cast<double>(atom_count);
  const double row = static_cast<double>(samples.features) * scalar;
  const auto nonzero = static_cast<double>(std::min(samples.features, max_nonzero.value_or(usual_nonzero)));
  const double per_row = (samples.copied ? row : 0) + nonzero * (2 * scalar + index_bytes) + sample_bytes;
  const double dictionary = atoms * row;
  const double gram = atoms * atoms * scalar;
  return {static_cast<double>(samples.rows) * per_row + 8 * dictionary + std::min(gram, max_automatic_gram_bytes),
          9 * dictionary + 4 * gram, per_row};
}

template <typename Scalar>
KsvdResult<Scalar> ksvd(MatrixView<const Scalar> samples, MatrixView<const Scalar> start, const KsvdOptions& options) {
  require(start.data != nullptr, "start has no data");
  return Learner<Scalar>(samples, start, options).run(start);
}

template <typename Scalar>
KsvdResult<Scalar> ksvd(MatrixView<const Scalar> samples, Index atom_count, const KsvdOptions& options) {
  const MatrixView<const Scalar> shape{nullptr, atom_count, samples.cols};
  return Learner<Scalar>(samples, shape, options).run(shape);
}

template <typename Scalar>
KsvdResult<Scalar> start_ksvd(MatrixView<const Scalar> samples, MatrixView<const Scalar> start,
                              const KsvdOptions& options) {
  return Learner<Scalar>(samples, start, options).begin(start);
}

template <typename Scalar>
void resume_ksvd(MatrixView<const Scalar> samples, KsvdResult<Scalar>& fit, const KsvdOptions& options) {
  check_fit(fit);
  Learner<Scalar>(samples, fit.dictionary.view(), options).iterate(fit);
}

#define LBPCORE_INSTANTIATE(Scalar)                                                                               \
  template KsvdResult<Scalar> ksvd(MatrixView<const Scalar>, MatrixView<const Scalar>, const KsvdOptions&);       \
  template KsvdResult<Scalar> ksvd(MatrixView<const Scalar>, Index, const KsvdOptions&);                          \
  template KsvdResult<Scalar> start_ksvd(MatrixView<const Scalar>, MatrixView<const Scalar>, const KsvdOptions&); \
  template void resume_ksvd(MatrixView<const Scalar>, KsvdResult<Scalar>&, const KsvdOptions&);
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
