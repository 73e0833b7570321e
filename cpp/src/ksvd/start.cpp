#include "ksvd/start.hpp"

#include <numeric>
#include <vector>

#include "ksvd/directions.hpp"
#include "sparse_coding/encoder.hpp"

namespace lbpcore {
namespace {

template <typename Scalar>
Matrix<Scalar> draw_atoms(MatrixView<const Scalar> samples, const Buffer<double>& norms, Index count, Random& random) {
  Matrix<Scalar> atoms{count, samples.cols};
  SeenDirections<Scalar> seen(samples.cols, random);
  std::vector<std::int32_t> order(samples.rows);
  std::iota(order.begin(), order.end(), 0);
  Index filled = 0;
  for (Index i = 0; i < samples.rows && filled < count; ++i) {
    std::swap(order[i], order[i + random.below(samples.rows - i)]);
    if (norms[order[i]] == 0) continue;
    real_kernels<Scalar>().divide(samples.row(order[i]), norms[order[i]], atoms.row(filled), samples.cols);
    if (seen.add(atoms.row(filled))) ++filled;
  }
  for (; filled < count; ++filled) randomise(atoms.row(filled), samples.cols, random);
  return atoms;
}

/// Keeps the first quarter of the atoms, and turns each of the rest into what a few of those leave of it.
template <typename Scalar>
void spread(Matrix<Scalar>& atoms, Index max_nonzero, Job& job) {
  constexpr double min_residual = 1e-3;
  const Index kept = std::max(max_nonzero, atoms.rows / 4);
  if (kept >= atoms.rows) return;
  const MatrixView<const Scalar> base = row_range(atoms.view(), 0, kept);
  const MatrixView<const Scalar> rest = row_range(atoms.view(), kept, atoms.rows - kept);
  Buffer<double> norms(rest.rows);
  std::fill(norms.begin(), norms.end(), 1.0);
  PursuitOptions options;
  options.max_nonzero = divide_up(max_nonzero, 2);
  const SparseCodes<Scalar> codes = Encoder<Scalar>(rest, base, options, job).encode(norms, base, job, 0);
  std::vector<Scalar> residual(atoms.cols);
  for (Index i = 0; i < rest.rows; ++i) {
    std::copy_n(rest.row(i), rest.cols, residual.data());
    add_decoded<Scalar>(codes, i, base, -1, residual.data());
    if (normalise(residual.data(), rest.cols) > min_residual)
      std::copy_n(residual.data(), rest.cols, atoms.row(kept + i));
  }
}

}  // namespace

template <typename Scalar>
Matrix<Scalar> first_atoms(MatrixView<const Scalar> samples, const Buffer<double>& norms, Index count,
                           const KsvdOptions& options, Random& random, Job& job) {
  Matrix<Scalar> atoms = draw_atoms(samples, norms, count, random);
  if (options.start == FirstAtoms::residuals) spread(atoms, options.pursuit.max_nonzero.value_or(8), job);
  return atoms;
}

template Matrix<float> first_atoms(MatrixView<const float>, const Buffer<double>&, Index, const KsvdOptions&, Random&,
                                   Job&);
template Matrix<double> first_atoms(MatrixView<const double>, const Buffer<double>&, Index, const KsvdOptions&, Random&,
                                    Job&);

}  // namespace lbpcore
